import type { CallEvent, ToolDefinition } from "../core/event";
import { toolVersionOf } from "../core/ids";
import { isObject } from "../core/json";
import { asText, type Message } from "./blocks";
import { definitionsOf } from "./definitions";
import { HistoryHash } from "./history-hash";
import { Pairer, type Moment, type Thread } from "./pairer";
import { RecentMap } from "./recent-map";

/** The body of a Messages API request. */
export interface MessagesRequest {
  model?: unknown;
  messages?: unknown;
  tools?: unknown;
  thread?: unknown;
}

export interface RequestContext extends Moment {
  /** Without it, a conversation is named after its first call. */
  conversation?: string;
  source?: string;
}

export interface Exchange {
  /** The calls that the request answers, less those already given. */
  events: CallEvent[];
  /** The definitions that the request names. */
  tools: ToolDefinition[];
  /** Takes the model's reply, if it is known, and gives the server tool calls that it completes. */
  respond(message: Message, moment: Moment): CallEvent[];
}

const REMEMBERED_THREADS = 5_000;

/** Turns Messages API traffic into events: each request in turn and, where it was seen, its reply. */
export class ExchangePairer {
  readonly #pairer: Pairer;
  /** By reply id: a request that continues a server-side thread repeats neither history nor tools. */
  readonly #threads = new RecentMap<Thread>(REMEMBERED_THREADS);

  constructor(pairer = new Pairer()) {
    this.#pairer = pairer;
  }

  request(body: MessagesRequest, { conversation, source, ...sent }: RequestContext): Exchange {
    const previousId = isObject(body.thread) ? asText(body.thread.previous_message_id) : undefined;
    const thread: Thread = { nextSeq: 0, ...(previousId ? this.#threads.get(previousId) : undefined) };
    thread.conversation = conversation ?? thread.conversation;
    const tools = definitionsOf(body.tools);
    if (tools.length > 0)
      thread.toolVersions = new Map(tools.map((tool) => [tool.name, toolVersionOf(tool)]));

    const history = new HistoryHash(previousId);
    const fingerprint = () => history.current();
    const read = (message: Message, moment: Moment) => {
      history.add(message);
      return this.#pairer.read({ model: body.model, ...message }, { ...moment, thread, source, fingerprint });
    };
    const messages = Array.isArray(body.messages) ? body.messages.filter(isObject) : [];
    return {
      events: messages.flatMap((message) => read(message, sent)),
      tools,
      respond: (message, moment) => {
        const events = read(message, moment);
        const id = asText(message.id);
        if (id) this.#threads.set(id, thread);
        return events;
      },
    };
  }
}
