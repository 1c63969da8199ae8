import type { HarnessPack } from "../rule";
import { claudeCode } from "./claude-code";

/** No two packs may name the same source. */
export const HARNESS_PACKS: readonly HarnessPack[] = [claudeCode];
