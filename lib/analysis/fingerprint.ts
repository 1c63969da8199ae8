import type { FailureClass } from "../core/classes";
import { hashOf } from "../core/ids";

/**
 * The version of the rules that classify and group failures. A server that starts with a higher one classifies the stored
 * failures again. fingerprint.test.ts fails when the rules change and this does not.
 */
export const FINGERPRINT_VERSION = 2;

const fingerprintOf = (...parts: string[]): string => hashOf(...parts).slice(0, 16);

export function groupId(tool: string, failureClass: FailureClass, template: string): string {
  return fingerprintOf("group", tool, failureClass, template);
}

export function findingId(tool: string, cause: string, path: string): string {
  return fingerprintOf("finding", tool, cause, path);
}
