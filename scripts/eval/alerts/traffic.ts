import { DAY, MINUTE, SECOND } from "../../../lib/core/durations";
import { SPIKE_WINDOW } from "../../../lib/alerts/rules/retry-spike";
import { EVALUATE_EVERY } from "../../../lib/alerts/states";

export type Random = () => number;

export interface SimulatedTool {
  /** Conversations that begin in five minutes, on average over a day. */
  volume: number;
  /** The chance that one of them retries. */
  retryChance: number;
  /** The time of day at which it is busiest. */
  peakAt: number;
}

/** What is within the window at each evaluation. */
export type Windows = Record<"conversations" | "retrying" | "calls" | "retries", Int32Array>;

export const TICKS_OF_A_WINDOW = SPIKE_WINDOW / EVALUATE_EVERY;
const FLAKY_TOOLS = 3;
const DAILY_SWING = 0.7;
/** About once a day, a tool has five times its traffic for twenty minutes. */
const SURGE = { every: DAY, lasts: 20 * MINUTE, factor: 5 };
const STUCK_CHANCE = 0.05;

const between = (random: Random, low: number, high: number) => low + random() * (high - low);
const logBetween = (random: Random, low: number, high: number) => low * (high / low) ** random();
const exponential = (random: Random, mean: number) => -mean * Math.log(1 - random());

export function makeTools(random: Random, count: number): SimulatedTool[] {
  return Array.from({ length: count }, (_, index) => ({
    volume: logBetween(random, 1, 150),
    retryChance: index < FLAKY_TOOLS ? between(random, 0.25, 0.4) : logBetween(random, 0.01, 0.1),
    peakAt: random() * DAY,
  }));
}

export function volumeAt({ volume, peakAt }: SimulatedTool, at: number): number {
  return volume * (1 + DAILY_SWING * Math.cos((2 * Math.PI * (at - peakAt)) / DAY));
}

/** A tool's traffic from `from` on, for so many evaluations. `retryChanceAt` takes the time since `from`. */
export function simulateTraffic(
  random: Random,
  tool: SimulatedTool,
  { from, ticks }: { from: number; ticks: number },
  retryChanceAt: (elapsed: number) => number = () => tool.retryChance,
): Windows {
  const series = () => new Int32Array(ticks + 1);
  const windows = { conversations: series(), retrying: series(), calls: series(), retries: series() };
  /** Notes when something enters the window and leaves it. The changes are added up at the end. */
  const note = (changes: Int32Array, first: number, last: number, count = 1) => {
    changes[Math.min(Math.ceil(first / EVALUATE_EVERY), ticks)]! += count;
    changes[Math.min(Math.ceil(last / EVALUATE_EVERY) + TICKS_OF_A_WINDOW, ticks)]! -= count;
  };

  function converse(start: number): void {
    const laterCalls = Math.floor(exponential(random, 2));
    let end = start + laterCalls * 20 * SECOND;
    note(windows.calls, start, start, 1 + laterCalls);
    if (random() < retryChanceAt(start)) {
      const retries = random() < STUCK_CHANCE ? between(random, 10, 60) : 1 + exponential(random, 1);
      const gap = between(random, 3, 15) * SECOND;
      for (let retry = 1; retry <= retries; retry++) {
        const at = start + retry * gap;
        note(windows.calls, at, at);
        note(windows.retries, at, at);
      }
      const lastRetry = start + Math.floor(retries) * gap;
      note(windows.retrying, start + gap, lastRetry);
      end = Math.max(end, lastRetry);
    }
    note(windows.conversations, start, end);
  }

  let surgeEnds = 0;
  for (let minute = 0; minute < ticks * EVALUATE_EVERY; minute += MINUTE) {
    if (random() < MINUTE / SURGE.every) surgeEnds = minute + SURGE.lasts;
    const meanGap = SPIKE_WINDOW / (volumeAt(tool, from + minute) * (minute < surgeEnds ? SURGE.factor : 1));
    for (let at = exponential(random, meanGap); at < MINUTE; at += exponential(random, meanGap))
      converse(minute + at);
  }
  for (const changes of Object.values(windows))
    for (let tick = 1; tick < ticks; tick++) changes[tick]! += changes[tick - 1]!;
  return windows;
}
