import { check } from "../../recorder/options";
import type { ApiTool, AssistantMessage, HistoryMessage } from "../api-types";
import type { Conversation } from "../conversation";
import { isCutOff, isPaused } from "../reply";

/** An Anthropic client of any cloud, or its `beta`. The types of the loop are taken from it. */
export interface MessagesClient {
  messages: { create(...args: never[]): unknown; stream(...args: never[]): unknown };
}

type CreateOf<Client extends MessagesClient> = Client["messages"]["create"];
export type ParamsOf<Client extends MessagesClient> = Parameters<CreateOf<Client>>[0];
export type ReplyOf<Client extends MessagesClient> = Extract<
  Awaited<ReturnType<CreateOf<Client>>>,
  { content: unknown }
>;
type HistoryOf<Client extends MessagesClient> =
  ParamsOf<Client> extends { messages: infer History } ? History : never;

export interface AgentOptions<Client extends MessagesClient> {
  /** How many requests to make at most. Default: 20. */
  maxTurns?: number;
  signal?: AbortSignal;
  /** Called with each piece of text as it arrives. It turns streaming on, as `stream: true` in the params does. */
  onText?(text: string): void;
  /** Called with each message that joins the history, so that it can be saved before a request fails. */
  onMessage?(message: HistoryMessage): void | Promise<void>;
  /** Passed to the SDK with each request. */
  requestOptions?: Parameters<CreateOf<Client>>[1];
}

export interface AgentResult<Client extends MessagesClient> {
  /** The model's last reply. */
  message: ReplyOf<Client>;
  /** The text of that reply. */
  text: string;
  /** The whole history, with every call answered, so that it can be sent again. */
  messages: HistoryOf<Client>;
  turns: number;
  stoppedBy: "model" | "max_turns" | "signal";
}

type Block = { type: string; id?: string; text?: string };
type Reply = Omit<AssistantMessage, "content"> & {
  content: Block[];
  container?: { id: string } | null;
};

/** The SDK's `messages`, as far as the loop uses it. */
interface Messages {
  create(params: object, options: object): Promise<Reply>;
  stream(
    params: object,
    options: object,
  ): { on(event: "text", listener: (text: string) => void): unknown; finalMessage(): Promise<Reply> };
}

/** Asks the model and answers its calls until it is done. Errors of the API are the SDK's, and are thrown as they are. */
export async function runAgent<Client extends MessagesClient>(
  conversation: Pick<Conversation, "dispatch">,
  definitions: ApiTool[],
  client: Client,
  params: ParamsOf<Client>,
  { maxTurns = 20, signal, onText, onMessage, requestOptions }: AgentOptions<Client> = {},
): Promise<AgentResult<Client>> {
  const { stream, ...request } = params as unknown as {
    messages: HistoryMessage[];
    tools?: { name?: string }[];
    stream?: boolean;
    container?: unknown;
  };
  check(Array.isArray(request.messages), "run needs params.messages");
  check(maxTurns >= 1, "maxTurns must be at least 1");
  const api = client.messages as unknown as Messages;
  const messages = [...request.messages];
  const given = request.tools ?? [];
  const tools = [...given, ...definitions.filter(({ name }) => !given.some((tool) => tool.name === name))];

  function ask(): Promise<Reply> {
    const body = { ...request, tools, messages: [...messages] };
    const options = { ...(requestOptions as object | undefined), ...(signal && { signal }) };
    if (!stream && !onText) return api.create(body, options);
    const events = api.stream(body, options);
    if (onText) events.on("text", (text) => onText(text));
    return events.finalMessage();
  }

  async function append(message: HistoryMessage): Promise<void> {
    messages.push(message);
    await onMessage?.(message);
  }

  for (let turns = 1; ; turns++) {
    const reply = await ask();
    const history = turns === 1 ? request.messages : undefined;
    // Code that calls tools lives in a container, which the next request has to name.
    if (reply.container) request.container ??= reply.container.id;
    if (reply.content.length > 0)
      await append({ role: "assistant", content: withoutRepeatedCalls(reply.content) });
    const results = await conversation.dispatch(reply, { signal, history });
    if (results) await append(results);

    const goesOn = results
      ? reply.stop_reason === "tool_use" || hasRoomToRetry(reply)
      : isPaused(reply.stop_reason);
    const stoppedBy = !goesOn
      ? "model"
      : signal?.aborted
        ? "signal"
        : turns >= maxTurns
          ? "max_turns"
          : undefined;
    if (stoppedBy) {
      const text = reply.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("");
      return {
        message: reply as ReplyOf<Client>,
        text,
        messages: messages as HistoryOf<Client>,
        turns,
        stoppedBy,
      };
    }
  }
}

/** The API refuses a history in which two calls have one id. */
function withoutRepeatedCalls(content: Block[]): Block[] {
  const seen = new Set<string | undefined>();
  return content.filter(({ type, id }) => type !== "tool_use" || (!seen.has(id) && seen.add(id)));
}

function hasRoomToRetry({ stop_reason }: Reply): boolean {
  return isCutOff(stop_reason) && stop_reason !== "model_context_window_exceeded";
}
