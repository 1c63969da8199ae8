import type { AlertRule, Sighting } from "../../api/alerts";
import { withQuery } from "../../api/pages";
import { MINUTE } from "../../core/durations";
import { formatDuration } from "../../core/figures";
import type { Proportion } from "../../core/statistics";
import { formatTime } from "../../core/time";
import type { StoredAlert } from "../../store/alerts/alerts";
import type { Reader } from "../../store/db/database";
import type { Span } from "../../store/time-buckets";
import type { Level } from "../states";

export interface RuleContext {
  db: Reader;
  rule: AlertRule;
  now: number;
  /** The rule's pending and firing alerts, by subject. */
  active: ReadonlyMap<string, StoredAlert>;
}

export interface Observation extends Sighting {
  subject: string;
  level: Level;
  past?: Proportion;
}

/** Evaluates one kind of rule. A subject that it leaves out counts as clear. */
export type Observer = (context: RuleContext) => Promise<Observation[]>;

/** A sender's clock may be a little ahead. */
const CLOCK_SKEW = MINUTE;
const SHOWN_BEFORE = 60 * MINUTE;

export function windowOf({ rule, now }: RuleContext): Span {
  return { from: now - rule.windowMinutes * MINUTE, to: now + CLOCK_SKEW };
}

export const lastWindow = ({ rule }: RuleContext): string =>
  `in the last ${formatDuration(rule.windowMinutes * MINUTE)}`;

/** A page of the project, from a while before the window, so that the rise can be seen. */
export function pageFor(context: RuleContext, path: string): string {
  return withQuery(path, {
    project: context.rule.project,
    from: formatTime(Math.max(windowOf(context).from - SHOWN_BEFORE, 0)),
  });
}
