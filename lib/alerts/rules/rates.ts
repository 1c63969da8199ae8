import { failureShare } from "../../api/charts";
import { PAGES } from "../../api/pages";
import { DAY, HOUR } from "../../core/durations";
import { formatPercent } from "../../core/figures";
import { rateOf } from "../../core/statistics";
import { plural } from "../../core/text";
import { commonestError } from "../../store/alerts/signals";
import { tally } from "../../store/queries/tally";
import { bucketOf } from "../../store/time-buckets";
import { matchesTool } from "../tool-pattern";
import { lastWindow, pageFor, windowOf, type Observation, type Observer } from "./observation";

/** A firing alert stays firing while the rate is at least this share of the threshold. */
const LINGERING = 0.75;
const USUAL_OVER = 7 * DAY;

/** A rule on how often something happens for each call of a tool. */
function observeRate(metric: "faults" | "silentRetries", one: string, many: string): Observer {
  const shareOf = (row: Record<"calls" | "blocked" | typeof metric, number>) =>
    failureShare({ ...row, faults: row[metric] }, "faults");
  return async (context) => {
    const { db, rule, active } = context;
    const { project, threshold = 1, minCalls = 1 } = rule;
    const span = windowOf(context);
    const counted = { metrics: ["calls", "blocked", metric], exactTimesOnly: true } as const;
    const observations: Observation[] = [];
    for (const row of await tally(db, { project, ...span }, { by: ["tool"], ...counted })) {
      const { tool } = row;
      const calls = shareOf(row).trials;
      const share = rateOf(shareOf(row));
      const isBreach = calls >= minCalls && share >= threshold;
      if (!matchesTool(rule.toolPattern, tool) || !(isBreach || active.has(tool))) continue;
      const to = bucketOf(span.from, HOUR);
      const [before] = await tally(
        db,
        { project, tool, from: Math.max(to - USUAL_OVER, 0), to },
        { by: [], ...counted },
      );
      const usualShare = before && shareOf(before).trials > 0 ? rateOf(shareOf(before)) : null;
      const usually = usualShare === null ? "" : `; usually ${formatPercent(usualShare)}`;
      observations.push({
        subject: tool,
        level: isBreach ? "breach" : share >= threshold * LINGERING ? "lingering" : "clear",
        tool,
        summary: `${tool} had ${plural(row[metric], one, many)} in ${plural(calls, "call")} (${formatPercent(share)}) ${lastWindow(context)}${usually}.`,
        share,
        usualShare,
        commonestError: await commonestError(db, project, tool, span),
        page: pageFor(context, PAGES.tool(tool)),
      });
    }
    return observations;
  };
}

export const observeFailureRate = observeRate("faults", "fault", "faults");
export const observeSilentRetries = observeRate("silentRetries", "silent retry", "silent retries");
