import type { Detector } from "../detector";
import { inputPatterns } from "./input-patterns";
import { schemaViolations } from "./schema-violations";
import { unknownTool } from "./unknown-tool";

/** Matchers are applied in this order. Of two findings with the same cause and path, the first one's advice is shown. */
export const DETECTORS: readonly Detector[] = [unknownTool, schemaViolations, inputPatterns];
