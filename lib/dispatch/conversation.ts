import { randomUUID } from "node:crypto";
import type { Alias } from "../core/event";
import { aliasOfMockId } from "../core/ids";
import { isObject, type JsonObject } from "../core/json";
import { check } from "../recorder/options";
import { asText, blocksOf, isCallBlock, isResultBlock, toolNameOf, type CallBlock } from "../messages/blocks";
import { withoutAbandonedBlocks } from "../messages/fallback";
import { serverToolEvents } from "../messages/server-tools";
import type { AssistantMessage, HistoryMessage, ToolResultBlock, ToolResultMessage } from "./api-types";
import { FailingTurns } from "./cap";
import { systemClock } from "./clock";
import { fingerprintOf } from "./fingerprint";
import { turnsIn } from "./history";
import { KeysInDoubt } from "./keys-in-doubt";
import { isProvidersId } from "./providers-id";
import { sharedKeyOf, type Runtime, type TurnFacts } from "./runtime";
import {
  runAgent,
  type AgentOptions,
  type AgentResult,
  type MessagesClient,
  type ParamsOf,
} from "./sdk/agent-loop";
import { runnerTools, type RunnerTool } from "./sdk/runner-tools";
import { factsOf, isPaused, refusalFor } from "./reply";
import { answerTurn, SOURCE, type ConversationState, type TurnCall } from "./turn";

export interface DispatchOptions {
  /** Aborting it answers every unfinished call as `cancelled`. */
  signal?: AbortSignal;
  /** The messages so far. The cap's count, earlier answers and the keys of calls in doubt are rebuilt from them. */
  history?: readonly HistoryMessage[];
}

export interface Conversation {
  /** Undefined until the first call, if none was given. */
  readonly id: string | undefined;
  /** Runs the calls in a reply. Gives the next user message, or null if nothing was called. */
  dispatch(message: AssistantMessage, options?: DispatchOptions): Promise<ToolResultMessage | null>;
  /** Starts the cap's count again. */
  reset(): void;
  /** A complete agent loop. Pass `client.beta` to use the beta API. */
  run<Client extends MessagesClient>(
    client: Client,
    params: ParamsOf<Client>,
    options?: AgentOptions<Client>,
  ): Promise<AgentResult<Client>>;
  /** The dispatcher's tools, for one run of the SDK's `toolRunner`. It starts the cap's count again. */
  runnerTools(): RunnerTool[];
}

export class LiveConversation implements Conversation {
  id: string | undefined;
  parent?: string;
  readonly #runtime: Runtime;
  readonly #state: ConversationState = { failing: new FailingTurns(), keys: new KeysInDoubt() };
  /** The messages that are being answered. */
  readonly #running: { message: AssistantMessage; results: Promise<ToolResultBlock[]> }[] = [];
  #nextSeq = 0;
  /** Server tool calls whose results will come in a later message. */
  #openServerCalls?: CallBlock[];

  constructor(runtime: Runtime, id?: string) {
    this.#runtime = runtime;
    this.id = id;
  }

  async dispatch(message: AssistantMessage, options?: DispatchOptions): Promise<ToolResultMessage | null> {
    check(
      isObject(message) && message.content != null,
      "dispatch takes the model's message; await it first, or a stream's finalMessage()",
    );
    const twin = this.#running.find((running) => isSameMessage(running.message, message));
    if (twin) return { role: "user", content: structuredClone(await twin.results) };
    if (options?.history) this.restore(options.history, message);
    const blocks = withoutAbandonedBlocks(blocksOf(message));
    const firstSeq = this.#nextSeq;
    const calls = this.#callsIn(blocks);
    if (blocks.some(isServerBlock)) this.#recordServerTools(message, blocks, firstSeq);
    if (isPaused(message.stop_reason)) return null;
    if (calls.length === 0) {
      // The model has finished, so whatever comes next answers a new message from the user.
      this.reset();
      return null;
    }
    const facts = factsOf(message, calls[0]!.id);
    const counted = this.#state.failing.startTurn();
    const turn = { calls, facts, counted, refusal: refusalFor(message.stop_reason), signal: options?.signal };
    const running = { message, results: answerTurn(this.#runtime, this.#state, turn) };
    this.#running.push(running);
    try {
      return { role: "user", content: await running.results };
    } finally {
      this.#running.splice(this.#running.indexOf(running), 1);
    }
  }

  reset(): void {
    this.#state.failing.reset();
  }

  run<Client extends MessagesClient>(
    client: Client,
    params: ParamsOf<Client>,
    options?: AgentOptions<Client>,
  ) {
    return runAgent(this, this.#definitions(), client, params, options);
  }

  runnerTools(): RunnerTool[] {
    this.reset();
    const used = new WeakSet<TurnFacts>();
    return runnerTools(this.#definitions(), () => {
      const counted = this.#state.failing.startTurn();
      let turn: string | undefined;
      return (blocks, signal) => {
        const calls = this.#callsIn(blocks);
        // The middleware has not yet seen a message that is still streaming, but may know an earlier use of its ids.
        const seen = this.#runtime.shared?.turns.get(calls[0]!.toolUseId);
        const known = seen && !used.has(seen) ? seen : undefined;
        if (known) used.add(known);
        const facts = { ...known, turn: (turn ??= known?.turn ?? calls[0]!.id) };
        return answerTurn(this.#runtime, this.#state, { calls, facts, counted, signal });
      };
    });
  }

  /** Picks up where a history ends. It may already hold the `current` message. */
  restore(history: readonly HistoryMessage[], current?: AssistantMessage): void {
    check(Array.isArray(history), "history must be an array of messages");
    const turns = turnsIn(history);
    this.#state.failing.rebuild(turns.sinceUser);
    this.#state.keys.restore(turns.all);
    const calls = history.flatMap(blocksOf).filter(isCallBlock);
    const currentId = current && blocksOf(current).find(isCallBlock)?.id;
    const position = calls.findLastIndex(({ id }) => id === currentId && isProvidersId(id));
    this.#nextSeq = position < 0 ? calls.length : position;
    if (calls[0] && isProvidersId(calls[0].id)) this.id ??= calls[0].id;
    if (this.id !== undefined) this.#runtime.answered.restore(this.id, turns.all.flat());
  }

  #definitions() {
    return [...this.#runtime.tools.values()].map(({ tool }) => tool.definition);
  }

  /** The calls to answer, each id once. */
  #callsIn(blocks: JsonObject[]): TurnCall[] {
    const calls = new Map<string, TurnCall>();
    for (const block of blocks) {
      if (!isCallBlock(block)) continue;
      const seq = this.#nextSeq++;
      const id = eventIdOf(block.id);
      const conversation = (this.id ??= id);
      if (block.type !== "tool_use" || calls.has(block.id)) continue;
      const toolset = asText(block.toolset_name);
      const tool = toolNameOf(block);
      calls.set(block.id, {
        id,
        alias: id === block.id ? undefined : this.#aliasOf(block.id),
        fingerprint: fingerprintOf({ tool, input: block.input }),
        parent: this.parent,
        toolUseId: block.id,
        tool,
        toolset,
        input: block.input,
        conversation,
        seq,
      });
    }
    return [...calls.values()];
  }

  /** Lets other reports of a mock's call find it. The server tells runs apart by their times, which must be real. */
  #aliasOf(toolUseId: string): Alias | undefined {
    const { aliased, clock } = this.#runtime;
    const alias = aliasOfMockId(toolUseId, { withinMs: 0, same: "conversation" });
    if (!alias || clock !== systemClock || aliased.get(toolUseId)) return undefined;
    aliased.set(toolUseId, true);
    return alias;
  }

  #recordServerTools(message: AssistantMessage, blocks: JsonObject[], firstSeq: number): void {
    const { clock, recorder, shared } = this.#runtime;
    const earlier = this.#openServerCalls ?? [];
    const content = [...earlier, ...blocks];
    const context = {
      time: clock.now(),
      conversation: this.id,
      firstSeq: firstSeq - earlier.length,
      source: SOURCE,
    };
    const events = serverToolEvents({ ...message, content }, context);
    for (const event of events) {
      if (shared?.observed.get(sharedKeyOf(event))) continue;
      shared?.recorded.set(sharedKeyOf(event), event.conversation);
      recorder.record({ ...event, id: eventIdOf(event.toolUseId!), parentConversation: this.parent });
    }
    this.#openServerCalls = content
      .filter(isCallBlock)
      .filter((call) => isServerBlock(call) && !events.some((event) => event.toolUseId === call.id));
  }
}

/** Mocks and local models reuse ids, with all else the same, in other conversations and in later runs. */
function eventIdOf(toolUseId: string): string {
  return isProvidersId(toolUseId) ? toolUseId : randomUUID();
}

function isSameMessage(one: AssistantMessage, other: AssistantMessage): boolean {
  const callsOf = (message: AssistantMessage) =>
    fingerprintOf({ tool: "", input: blocksOf(message).filter(isCallBlock) });
  return one === other || (one.id !== undefined && one.id === other.id && callsOf(one) === callsOf(other));
}

function isServerBlock(block: JsonObject): boolean {
  return block.type !== "tool_use" && block.type !== "text" && (isCallBlock(block) || isResultBlock(block));
}
