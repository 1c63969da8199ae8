import { randomLcg } from "d3-random";
import {
  CALLS_OF_AN_AGE,
  PAST_AGES,
  PAST_KEPT_FOR,
  SPIKE_WINDOW,
} from "../../../lib/alerts/rules/retry-spike";
import { MIN_LINGERING, spikeLevel } from "../../../lib/alerts/spike";
import { EVALUATE_EVERY, nextState, type AlertState, type Level } from "../../../lib/alerts/states";
import { DAY } from "../../../lib/core/durations";
import type { Proportion } from "../../../lib/core/statistics";
import {
  makeTools,
  simulateTraffic,
  TICKS_OF_A_WINDOW,
  volumeAt,
  type SimulatedTool,
  type Windows,
} from "./traffic";

export const FIXED = { share: 0.25, leastCalls: 20 };
const RISE = 10;
const RISES_OF_A_TOOL = 20;
const TICKS_OF_A_DAY = DAY / EVALUATE_EVERY;
/** Not scored: it gives the tools a past. */
const FIRST_DAY = TICKS_OF_A_DAY;

type ByRule<Value> = Record<"spike" | "fixed", Value>;

export interface Rise {
  /** Conversations that usually retry in five minutes: over the day, and at the hour of the rise. */
  usual: number;
  usualThen: number;
  caught: ByRule<boolean>;
}

export interface Simulated {
  falsePages: ByRule<number>;
  rises: Rise[];
}

/** Runs the server's own test and states over made-up traffic. The windows are counted in memory. */
export function simulate(seed: number, { tools = 50, days = 30 } = {}): Simulated {
  const random = randomLcg(seed * 7919);
  const ticks = FIRST_DAY + days * TICKS_OF_A_DAY;
  const result: Simulated = { falsePages: { spike: 0, fixed: 0 }, rises: [] };
  for (const tool of makeTools(random, tools)) {
    const steady = simulateTraffic(random, tool, { from: 0, ticks });
    result.falsePages.spike += pagesOf(
      spikeRule(steady, (tick) => pastAt(steady, tick)),
      FIRST_DAY,
      ticks,
    );
    result.falsePages.fixed += pagesOf(fixedRule(steady), FIRST_DAY, ticks);
    for (let rise = 0; rise < RISES_OF_A_TOOL && tool.retryChance * RISE <= 1; rise++) {
      const tick = FIRST_DAY + Math.floor(random() * (ticks - FIRST_DAY));
      result.rises.push(simulateRise(random, tool, tick * EVALUATE_EVERY, pastAt(steady, tick)));
    }
  }
  return result;
}

/** Two windows of the usual traffic, and then one in which ten times as many conversations retry. */
function simulateRise(random: () => number, tool: SimulatedTool, at: number, past: Proportion): Rise {
  const [onset, ticks] = [2 * TICKS_OF_A_WINDOW, 3 * TICKS_OF_A_WINDOW + 1];
  const chanceAt = (elapsed: number) => tool.retryChance * (elapsed < 2 * SPIKE_WINDOW ? 1 : RISE);
  const windows = simulateTraffic(random, tool, { from: at - 2 * SPIKE_WINDOW, ticks }, chanceAt);
  return {
    usual: tool.volume * tool.retryChance,
    usualThen: volumeAt(tool, at) * tool.retryChance,
    caught: {
      spike:
        pagesOf(
          spikeRule(windows, () => past),
          onset,
          ticks,
        ) > 0,
      fixed: pagesOf(fixedRule(windows), onset, ticks) > 0,
    },
  };
}

type Rule = (tick: number, isFiring: boolean) => Level;

function pagesOf(rule: Rule, from: number, to: number): number {
  let pages = 0;
  let alert: AlertState | undefined;
  for (let tick = from; tick < to; tick++) {
    const wasFiring = alert?.state === "firing";
    alert = nextState(alert, rule(tick, wasFiring), tick * EVALUATE_EVERY);
    if (alert?.state === "firing" && !wasFiring) pages++;
    if (alert?.state === "resolved") alert = undefined;
  }
  return pages;
}

function spikeRule({ retrying, conversations }: Windows, readPast: (tick: number) => Proportion): Rule {
  let known: { tick: number; past: Proportion } | undefined;
  return (tick, isFiring) => {
    const hits = retrying[tick]!;
    if (hits < MIN_LINGERING) return "clear";
    if (!known || (!isFiring && (tick - known.tick) * EVALUATE_EVERY >= PAST_KEPT_FOR))
      known = { tick, past: readPast(tick) };
    return spikeLevel({ hits, trials: conversations[tick]! }, known.past);
  };
}

function fixedRule({ retries, calls }: Windows): Rule {
  return (tick) => {
    const share = retries[tick]! / (calls[tick] || 1);
    if (share >= FIXED.share && calls[tick]! >= FIXED.leastCalls) return "breach";
    return share >= FIXED.share / 2 ? "lingering" : "clear";
  };
}

/** The same samples of the past that the server reads from the database. */
function pastAt({ retrying, conversations, calls }: Windows, now: number): Proportion {
  const past = { hits: 0, trials: 0 };
  const edges = PAST_AGES.map((age) => Math.max(now - age / EVALUATE_EVERY, 0));
  for (const [index, oldest] of edges.slice(1).entries()) {
    let read = 0;
    for (
      let tick = oldest + TICKS_OF_A_WINDOW;
      tick <= edges[index]! && read < CALLS_OF_AN_AGE;
      tick += TICKS_OF_A_WINDOW
    ) {
      past.hits += retrying[tick]!;
      past.trials += conversations[tick]!;
      read += calls[tick]!;
    }
  }
  return past;
}
