import { isFault, type FailureClass } from "../core/classes";
import type { Proportion } from "../core/statistics";

interface Ranked {
  conversations: number;
}

/** What to fix first: whatever affects most conversations. At a tie a finding leads, since it comes with a fix. */
export function rankPriorities<
  Finding extends Ranked,
  Loops extends Ranked,
  Group extends Ranked & { class: FailureClass },
>(findings: Finding[], loops: Loops[], groups: Group[]): (Finding | Loops | Group)[] {
  return [...findings, ...loops, ...groups.filter((group) => isFault(group.class))].sort(
    (a, b) => b.conversations - a.conversations,
  );
}

/** Findings cover most of an error group's failures, so that listing it would say the same twice. */
export const isExplained = ({ hits, trials }: Proportion): boolean => 2 * hits > trials;
