import { sum } from "d3-array";
import { formatPercent } from "../../../lib/core/figures";
import { share, table } from "../report";
import { FIXED, simulate, type Rise } from "./simulate";

const RULES = ["spike", "fixed"] as const;

const BANDS: [string, (rise: Rise) => boolean][] = [
  ["2 or more", ({ usual }) => usual >= 2],
  ["1 to 2", ({ usual }) => usual >= 1 && usual < 2],
  ["0.5 to 1", ({ usual }) => usual >= 0.5 && usual < 1],
  ["under 0.5", ({ usual }) => usual < 0.5],
  ["2 or more at that hour", ({ usualThen }) => usualThen >= 2],
  ["2 to 3 at that hour", ({ usualThen }) => usualThen >= 2 && usualThen < 3],
];

export function alertsReport(seeds: number): string[] {
  const runs = Array.from({ length: seeds }, (_, index) => simulate(index + 1));
  const rises = runs.flatMap((run) => run.rises);
  return [
    `Retry spikes, in a simulated month of 50 tools (${seeds} seeds)`,
    ...table([
      ["", "Retry spike", `Fixed: ${formatPercent(FIXED.share)} of ${FIXED.leastCalls} calls`],
      [
        "False pages a month",
        ...RULES.map((rule) => (sum(runs, ({ falsePages }) => falsePages[rule]) / seeds).toFixed(2)),
      ],
      ...BANDS.map(([name, isInBand]) => {
        const inBand = rises.filter(isInBand);
        return [
          `Caught, usually ${name}`,
          ...RULES.map((rule) => share(inBand.filter(({ caught }) => caught[rule]).length, inBand.length)),
        ];
      }),
    ]),
    "Caught is a page within five minutes of a tenfold rise, by how many conversations usually retry in that time.",
  ];
}
