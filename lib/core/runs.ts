import { group } from "d3-array";
import { isFault, type FailureClass } from "./classes";

/** A run is a tool's failing turns in a row. One of this many turns is a loop. */
export const LOOP_TURNS = 3;

/** How a call, or one turn's calls of a tool, affect a run: a success ends it, and a fault extends it. */
export type RunEffect = "success" | "fault" | "neutral";

export function effectOfCall(failureClass: FailureClass | null | undefined): RunEffect {
  if (failureClass == null) return "success";
  // A failed command, such as a failing test suite, is ordinary work and does not count as a retry.
  return isFault(failureClass) && failureClass !== "command_failed" ? "fault" : "neutral";
}

export function effectOfTurn(classes: readonly (FailureClass | null | undefined)[]): RunEffect {
  const effects = classes.map(effectOfCall);
  if (effects.includes("success")) return "success";
  return effects.includes("fault") ? "fault" : "neutral";
}

export interface RunCall {
  id: string;
  turn?: string | null;
  class?: FailureClass | null;
}

export interface Run<Call> {
  /** The faults, one list for each failing turn. */
  turns: Call[][];
  /** The calls after the first failing turn, including those that finally worked. Neutral calls are left out. */
  retries: Call[];
  /** The success that ended the run. */
  recovery?: Call;
  /** The calls that the retry cap refused during the run. */
  blocked: Call[];
}

/** The runs among one conversation's calls of one tool, which must be in order. */
export function findRuns<Call extends RunCall>(calls: readonly Call[]): Run<Call>[] {
  const runs: Run<Call>[] = [];
  let open: Run<Call> | undefined;
  for (const turn of groupByTurn(calls)) {
    const effect = effectOfTurn(turn.map((call) => call.class));
    const counted = turn.filter((call) => effectOfCall(call.class) !== "neutral");
    if (open) {
      open.retries.push(...counted);
      open.blocked.push(...turn.filter((call) => call.class === "blocked"));
    }
    if (effect === "fault") {
      if (!open) runs.push((open = { turns: [], retries: [], blocked: [] }));
      open.turns.push(counted);
    } else if (effect === "success" && open) {
      open.recovery = turn.find((call) => call.class == null);
      open = undefined;
    }
  }
  return runs;
}

export function isLoop(run: Run<unknown>): boolean {
  return run.turns.length >= LOOP_TURNS;
}

/** Calls by the model message that asked for them, in order of each turn's first call. */
export function groupByTurn<Call extends RunCall>(calls: readonly Call[]): Call[][] {
  return [...group(calls, turnKey).values()];
}

/** A call that names no turn is a turn of its own. */
export function turnKey(call: RunCall): string {
  return call.turn == null ? `call:${call.id}` : `turn:${call.turn}`;
}
