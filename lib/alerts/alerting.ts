import type { KeySource } from "../store/alerts/secrets";
import type { Database } from "../store/db/database";
import type { Resolver } from "./delivery/guard";

/** What alerts need of the server that they run in. */
export interface Alerting {
  db: Database;
  now(): number;
  /** Where people reach the dashboard, for the links in notices. */
  url: string;
  /** A destination for every project. */
  webhook?: { url: string; secret?: string };
  keys: KeySource;
  resolve: Resolver;
  warn(text: string): void;
}
