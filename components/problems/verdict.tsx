import type { ChangeVerdict, Comparison } from "@/lib/api/schemas";
import { rateOf, type Proportion } from "@/lib/core/statistics";
import { formatCount, formatPercent, formatPoints } from "../format";
import { Badge, type Tone } from "../ui/badges";

const VERDICTS: Record<ChangeVerdict, [Tone, string]> = {
  fixed: ["good", "fixed"],
  worse: ["bad", "worse"],
  unchanged: ["plain", "unchanged"],
  too_early: ["warn", "too early to say"],
};

const share = (part: Proportion): string =>
  `${formatPercent(rateOf(part))} (${formatCount(part.hits)} of ${formatCount(part.trials)})`;

/** An error rate before and after a change of the definition. */
export function Verdict({ comparison: { before, after, change, verdict } }: { comparison: Comparison }) {
  const [tone, label] = VERDICTS[verdict];
  return (
    <span>
      <Badge tone={tone}>{label}</Badge> {share(before)} → {share(after)}.{" "}
      <span className="text-muted">
        95% interval of the change: {formatPoints(change.low)} to {formatPoints(change.high)} points.
      </span>
    </span>
  );
}
