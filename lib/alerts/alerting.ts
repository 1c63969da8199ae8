import type { KeySource } from "../store/alerts/secrets";
import type { Database } from "../store/db/database";
import type { Resolver } from "./delivery/guard";

/** What alerts need of the server that they run in. */
export interface Alerting {
  db: Database;
  now(): number;
  /** The dashboard's URL, for the links in notifications. */
  url: string;
  /** A destination for every project. */
  webhook?: { url: string; secret?: string };
  keys: KeySource;
  resolve: Resolver;
  warn(text: string): void;
}
