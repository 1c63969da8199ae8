import QuickLRU from "quick-lru";
import type { CallEvent } from "../../core/event";
import { isObject, type JsonObject } from "../../core/json";
import { asText, blocksOf, isCallBlock, type Message } from "../../messages/blocks";
import { ExchangePairer } from "../../messages/exchanges";
import { factsOf } from "../reply";
import { sharedKeyOf, type Runtime } from "../runtime";
import { requestProblems } from "./request-problems";

/** A dispatcher's runtime, or only the parts that recording needs. */
export type TrafficRuntime = Pick<Runtime, "recorder" | "clock" | "shared"> & Partial<Pick<Runtime, "tools">>;

const REMEMBERED = 5_000;

/** Records the tool calls in Messages API traffic, and warns of requests that will be refused. */
export class TrafficObserver {
  readonly #runtime: TrafficRuntime;
  readonly #pairer = new ExchangePairer();
  /** By reply id, for requests that continue a server-side thread. */
  readonly #owed = new QuickLRU<string, string[]>({ maxSize: REMEMBERED });
  /** The traffic names a conversation after its first call. These are the dispatcher's names for them. */
  readonly #names = new QuickLRU<string, string>({ maxSize: REMEMBERED });
  readonly #warned = new QuickLRU<string, true>({ maxSize: REMEMBERED });

  constructor(runtime: TrafficRuntime) {
    this.#runtime = runtime;
  }

  /** Takes a request's body, and gives the function that takes its reply. */
  observe(body: JsonObject, conversation?: string): (reply: Message) => void {
    const { recorder, clock, tools, shared } = this.#runtime;
    this.#warnOfProblems(body);
    const exchange = this.#pairer.request(body, { time: clock.now(), conversation, source: "middleware" });
    for (const definition of exchange.tools) if (!tools?.has(definition.name)) recorder.define(definition);
    this.#record(exchange.events);

    return (reply) => {
      this.#record(exchange.respond(reply, { time: clock.now() }));
      const calls = blocksOf(reply)
        .filter(isCallBlock)
        .filter(({ type }) => type === "tool_use");
      const replyId = asText(reply.id);
      if (replyId && body.thread)
        this.#owed.set(
          replyId,
          calls.map(({ id }) => id),
        );
      for (const { id } of calls) shared?.turns.set(id, factsOf(reply, calls[0]!.id));
    };
  }

  #record(events: CallEvent[]): void {
    const { recorder, tools, shared } = this.#runtime;
    const unrecorded = events.filter((event) => {
      const name = shared?.recorded.get(sharedKeyOf(event));
      if (name !== undefined && !this.#names.get(event.conversation))
        this.#names.set(event.conversation, name);
      return name === undefined;
    });
    for (const event of unrecorded) {
      event.conversation = this.#names.get(event.conversation) ?? event.conversation;
      event.toolVersion = tools?.get(event.tool)?.version ?? event.toolVersion;
      // A call that is first met in a history was made at some earlier time.
      if (event.stopReason === undefined) event.atEstimated = true;
      shared?.observed.set(sharedKeyOf(event), true);
      recorder.record(event);
    }
  }

  #warnOfProblems({ messages, thread }: JsonObject): void {
    const previousId = isObject(thread) ? asText(thread.previous_message_id) : undefined;
    const owed = previousId === undefined ? [] : (this.#owed.get(previousId) ?? "unknown");
    for (const problem of requestProblems(Array.isArray(messages) ? messages : [], owed)) {
      if (this.#warned.get(problem)) continue;
      this.#warned.set(problem, true);
      this.#runtime.recorder.settings.warn(`the API will refuse this request: ${problem}.`);
    }
  }
}
