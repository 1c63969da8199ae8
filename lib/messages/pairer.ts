import QuickLRU from "quick-lru";
import { CUT_OFF } from "../core/classify";
import type { CallEvent } from "../core/event";
import { hashOf, isGloballyUniqueId } from "../core/ids";
import {
  asText,
  blocksOf,
  isCallBlock,
  isResultBlock,
  toolNameOf,
  usageOf,
  type CallBlock,
  type Message,
  type ResultBlock,
} from "./blocks";
import { outcomeOf } from "./outcome";

/** Where a conversation has got to. The pairer advances it, and names it after its first call if need be. */
export interface Thread {
  conversation?: string;
  parentConversation?: string;
  nextSeq: number;
  /** By tool name, where definitions are known. */
  toolVersions?: ReadonlyMap<string, string>;
}

export interface Moment {
  /** Milliseconds since the epoch. */
  time: number;
  /** The time is only a stand-in, such as that of a file. */
  estimated?: boolean;
}

export interface MessageContext extends Moment {
  thread: Thread;
  /** The event id and the `seq` of the message's call at `position`. */
  place(block: CallBlock, position: number): { id: string; seq: number };
  source?: string;
}

/** For a log that holds each message once. `fingerprint` is something of the message that never repeats. */
export function byPosition(thread: Thread, fingerprint: () => string): MessageContext["place"] {
  return ({ id }, position) => ({
    id: isGloballyUniqueId(id) ? id : hashOf(fingerprint(), position),
    seq: thread.nextSeq++,
  });
}

export interface PairingCounts {
  /** Calls that have no result so far. */
  unanswered: number;
  /** Results that have no call so far. */
  orphanResults: number;
  /** Further copies of calls that were already given as events. */
  repeats: number;
}

type Turn = { id: string } & Pick<CallEvent, "model" | "stopReason" | "usage">;

interface OpenCall {
  id: string;
  block: CallBlock;
  turn: Turn;
  seq: number;
  context: MessageContext;
}

interface Answer {
  block: ResultBlock;
  moment: Moment;
}

const REMEMBERED = { open: 5_000, finished: 20_000, earlyAnswers: 500, turns: 1_000 };

/** Joins calls with their results, one message at a time, in bounded memory. Events are not yet cleaned. */
export class Pairer {
  readonly counts: PairingCounts = { unanswered: 0, orphanResults: 0, repeats: 0 };
  #open = new QuickLRU<string, OpenCall>({ maxSize: REMEMBERED.open });
  #finished = new QuickLRU<string, true>({ maxSize: REMEMBERED.finished });
  /** The events that a reusable tool-use id stands for at present, by conversation and id. */
  #aliases = new QuickLRU<string, { turn: string; ids: string[] }>({ maxSize: REMEMBERED.open });
  /** Logs written by concurrent tasks can put a result ahead of its call. */
  #earlyAnswers = new QuickLRU<string, Answer>({ maxSize: REMEMBERED.earlyAnswers });
  #turns = new QuickLRU<string, Turn>({ maxSize: REMEMBERED.turns });

  /** Takes a message of either role, and gives the calls that it completes. */
  read(message: Message, context: MessageContext): CallEvent[] {
    const events: CallEvent[] = [];
    let turn = this.#namedTurn(message);
    let position = 0;
    for (const block of blocksOf(message)) {
      let event: CallEvent | undefined;
      if (isCallBlock(block)) {
        const { id, seq } = context.place(block, position++);
        turn ??= updateTurn({ id }, message);
        context.thread.conversation ??= id;
        event = this.#ask({ id, block, turn, seq, context });
      } else if (isResultBlock(block) && block.status !== "running") {
        event = this.#answer({ block, moment: context }, context.thread);
      }
      if (event) events.push(event);
    }
    return events;
  }

  /** A log may split one model message over several records, of which the last has the final usage. */
  #namedTurn(message: Message): Turn | undefined {
    const id = asText(message.id);
    if (id === undefined) return undefined;
    const turn = this.#turns.get(id) ?? { id };
    this.#turns.set(id, turn);
    return updateTurn(turn, message);
  }

  #ask(call: OpenCall): CallEvent | undefined {
    if (call.id !== call.block.id) this.#addAlias(call);
    if (this.#finished.get(call.id) || this.#open.get(call.id)) return undefined;
    this.#open.set(call.id, call);
    this.counts.unanswered++;
    const early = this.#earlyAnswers.get(call.id);
    if (!early) return undefined;
    this.#earlyAnswers.delete(call.id);
    this.counts.orphanResults--;
    return this.#close(call, early);
  }

  #addAlias({ id, block, turn, context }: OpenCall): void {
    const key = aliasKey(context.thread, block.id);
    const alias = this.#aliases.get(key);
    if (alias?.turn !== turn.id) this.#aliases.set(key, { turn: turn.id, ids: [id] });
    else if (!alias.ids.includes(id)) alias.ids.push(id);
  }

  #answer(answer: Answer, thread: Thread): CallEvent | undefined {
    const toolUseId = answer.block.tool_use_id;
    const id = isGloballyUniqueId(toolUseId)
      ? toolUseId
      : this.#aliases.get(aliasKey(thread, toolUseId))?.ids.shift();
    const call = id === undefined ? undefined : this.#open.get(id);
    if (call) return this.#close(call, answer);
    if (id === undefined) {
      this.counts.orphanResults++;
    } else if (this.#finished.get(id)) {
      this.counts.repeats++;
    } else if (!this.#earlyAnswers.get(id)) {
      this.#earlyAnswers.set(id, answer);
      this.counts.orphanResults++;
    }
    return undefined;
  }

  #close(call: OpenCall, answer: Answer): CallEvent {
    this.#open.delete(call.id);
    this.#finished.set(call.id, true);
    this.counts.unanswered--;
    return eventOf(call, answer);
  }
}

function aliasKey(thread: Thread, toolUseId: string): string {
  return `${thread.conversation}\n${toolUseId}`;
}

function updateTurn(turn: Turn, message: Message): Turn {
  turn.model = asText(message.model) ?? turn.model;
  turn.stopReason = asText(message.stop_reason) ?? turn.stopReason;
  turn.usage = usageOf(message.usage) ?? turn.usage;
  return turn;
}

function eventOf({ id, block, turn, seq, context }: OpenCall, answer: Answer): CallEvent {
  const { thread } = context;
  const tool = toolNameOf(block);
  const start = context.estimated && !answer.moment.estimated ? answer.moment : context;
  const elapsed = answer.moment.time - context.time;
  const timed = !context.estimated && !answer.moment.estimated && elapsed > 0;
  const outcome = outcomeOf(tool, block.input, answer.block);
  // An unflagged failure carries its class, which would otherwise outrank the stop reason.
  if (outcome.class && block.type === "tool_use" && CUT_OFF.has(turn.stopReason ?? ""))
    outcome.class = "truncated";
  return {
    id,
    tool,
    conversation: thread.conversation ?? id,
    at: new Date(start.time).toISOString(),
    input: block.input,
    toolUseId: block.id,
    toolVersion: thread.toolVersions?.get(tool),
    turn: turn.id,
    seq,
    stopReason: turn.stopReason,
    model: turn.model,
    usage: turn.usage,
    durationMs: timed ? Math.round(elapsed) : undefined,
    parentConversation: thread.parentConversation,
    source: context.source,
    atEstimated: start.estimated || undefined,
    ...outcome,
  };
}
