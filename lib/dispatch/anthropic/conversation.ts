import { isObject } from "../../core/json";
import { blocksOf } from "../../formats/anthropic/blocks";
import { withoutAbandonedBlocks } from "../../formats/anthropic/fallback";
import { endingOf, readMessage } from "../../formats/anthropic/read";
import type {
  ApiTool,
  AssistantMessage,
  HistoryMessage,
  ToolResultBlock,
  ToolResultMessage,
} from "../../formats/anthropic/types";
import { check } from "../../recorder/options";
import type { ConversationRunner } from "../conversation";
import type { CallAnswer } from "../turn";
import {
  runAgent,
  type AgentOptions,
  type AgentResult,
  type MessagesClient,
  type ParamsOf,
} from "./agent-loop";
import { toContent } from "./result-content";
import { runnerTools, type RunnerTool } from "./runner-tools";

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

/** Translates between the Messages API and a `ConversationRunner`. */
export class AnthropicConversation implements Conversation {
  readonly runner: ConversationRunner;
  readonly #definitions: ApiTool[];

  constructor(runner: ConversationRunner, definitions: ApiTool[]) {
    this.runner = runner;
    this.#definitions = definitions;
  }

  get id(): string | undefined {
    return this.runner.id;
  }

  async dispatch(original: AssistantMessage, options?: DispatchOptions): Promise<ToolResultMessage | null> {
    check(
      isObject(original) && original.content != null,
      "dispatch takes the model's message; await it first, or a stream's finalMessage()",
    );
    const { id, model, stop_reason, usage } = original;
    const content = withoutAbandonedBlocks(blocksOf(original));
    const message = readMessage({ id, model, stop_reason, usage, content });
    const reply = { original, message, ending: endingOf(stop_reason), toContent };
    const history = options?.history ? readHistory(options.history) : undefined;
    const answers = await this.runner.answer(reply, history, options?.signal);
    return answers.length > 0 ? { role: "user", content: answers.map(toResultBlock) } : null;
  }

  reset(): void {
    this.runner.reset();
  }

  run<Client extends MessagesClient>(
    client: Client,
    params: ParamsOf<Client>,
    options?: AgentOptions<Client>,
  ) {
    return runAgent(this, this.#definitions, client, params, options);
  }

  runnerTools(): RunnerTool[] {
    this.reset();
    return runnerTools(this.#definitions, () => this.runner.startTurn(toContent));
  }
}

export function readHistory(history: readonly HistoryMessage[]) {
  check(Array.isArray(history), "history must be an array of messages");
  return history.map(readMessage);
}

function toResultBlock({ toolUseId, toolset, content, isError }: CallAnswer): ToolResultBlock {
  const block = { type: "tool_result", tool_use_id: toolUseId, content } as ToolResultBlock;
  if (isError) block.is_error = true;
  if (toolset) block.toolset_name = toolset;
  return block;
}
