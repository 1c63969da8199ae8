import { randomUUID } from "node:crypto";
import { hashOf, isGloballyUniqueId } from "../core/ids";
import { isObject, type JsonObject } from "../core/json";
import { check } from "../recorder/options";
import { asText, blocksOf, isCallBlock, isResultBlock, toolNameOf, type CallBlock } from "../messages/blocks";
import { serverToolEvents } from "../messages/server-tools";
import type { AssistantMessage, HistoryMessage, ToolResultMessage } from "./api-types";
import { FailingTurns } from "./cap";
import type { Runtime } from "./runtime";
import {
  runAgent,
  type AgentOptions,
  type AgentResult,
  type MessagesClient,
  type ParamsOf,
} from "./sdk/agent-loop";
import { runnerTools, type RunnerTool } from "./sdk/runner-tools";
import { factsOf, isPaused, refusalFor } from "./reply";
import { answerTurn, SOURCE, type TurnCall } from "./turn";

export interface DispatchOptions {
  /** Aborting it answers every unfinished call as `cancelled`. */
  signal?: AbortSignal;
  /** The messages so far. The cap's count is rebuilt from them. */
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
  readonly #failing = new FailingTurns();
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
    if (options?.history) this.restore(options.history, message);
    const blocks = blocksOf(message);
    const firstSeq = this.#nextSeq;
    const calls = this.#callsIn(blocks, message);
    if (blocks.some(isServerBlock)) this.#recordServerTools(message, blocks, firstSeq);
    if (isPaused(message.stop_reason)) return null;
    if (calls.length === 0) {
      // The model has finished, so whatever comes next answers a new message from the user.
      this.reset();
      return null;
    }
    const facts = factsOf(message, calls[0]!.id);
    const turn = { calls, facts, refusal: refusalFor(message.stop_reason), signal: options?.signal };
    return { role: "user", content: await answerTurn(this.#runtime, this.#failing, turn) };
  }

  reset(): void {
    this.#failing.reset();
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
    return runnerTools(this.#definitions(), (blocks, signal) => {
      const calls = this.#callsIn(blocks, {});
      const facts = this.#runtime.shared?.turns.get(calls[0]!.toolUseId) ?? { turn: calls[0]!.id };
      return answerTurn(this.#runtime, this.#failing, { calls, facts, signal });
    });
  }

  /** Picks up where a history ends. It may already hold the `current` message. */
  restore(history: readonly HistoryMessage[], current?: AssistantMessage): void {
    check(Array.isArray(history), "history must be an array of messages");
    this.#failing.rebuild(history);
    const calls = history.flatMap(blocksOf).filter(isCallBlock);
    const currentId = current && blocksOf(current).find(isCallBlock)?.id;
    const position = calls.findLastIndex(({ id }) => id === currentId && isGloballyUniqueId(id));
    this.#nextSeq = position < 0 ? calls.length : position;
    if (calls[0] && isGloballyUniqueId(calls[0].id)) this.id ??= calls[0].id;
  }

  #definitions() {
    return [...this.#runtime.tools.values()].map(({ tool }) => tool.definition);
  }

  /** The calls to answer, each id once. */
  #callsIn(blocks: JsonObject[], message: { id?: string }): TurnCall[] {
    const calls = new Map<string, TurnCall>();
    for (const block of blocks) {
      if (!isCallBlock(block)) continue;
      const seq = this.#nextSeq++;
      // Other providers' ids repeat, even within one conversation.
      const id = isGloballyUniqueId(block.id)
        ? block.id
        : hashOf(this.id ?? randomUUID(), message.id ?? randomUUID(), block.id, seq);
      const conversation = (this.id ??= id);
      if (block.type !== "tool_use" || calls.has(block.id)) continue;
      const toolset = asText(block.toolset_name);
      calls.set(block.id, {
        id,
        parent: this.parent,
        toolUseId: block.id,
        tool: toolNameOf(block),
        toolset,
        input: block.input,
        conversation,
        seq,
      });
    }
    return [...calls.values()];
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
      if (shared?.recorded.get(event.toolUseId!) !== undefined) continue;
      shared?.recorded.set(event.toolUseId!, event.conversation);
      recorder.record({ ...event, parentConversation: this.parent });
    }
    this.#openServerCalls = content
      .filter(isCallBlock)
      .filter((call) => isServerBlock(call) && !events.some((event) => event.toolUseId === call.id));
  }
}

function isServerBlock(block: JsonObject): boolean {
  return block.type !== "tool_use" && block.type !== "text" && (isCallBlock(block) || isResultBlock(block));
}
