import { isObject, parseJson, type JsonObject } from "../../core/json";

/** Assembles a message from stream events. Undefined if the stream ends before the message does. */
export async function replyOfStream(events: AsyncIterable<JsonObject>): Promise<JsonObject | undefined> {
  let message: JsonObject = {};
  const blocks = new Map<unknown, JsonObject>();
  const inputs = new Map<unknown, string>();
  const part = (value: unknown) => (isObject(value) ? value : {});

  for await (const event of events) {
    const { type, index } = event;
    const delta = part(event.delta);
    const block = blocks.get(index);
    if (type === "message_start") message = { ...part(event.message) };
    else if (type === "content_block_start") blocks.set(index, { ...part(event.content_block) });
    else if (delta.type === "text_delta" && block) block.text = `${block.text}${delta.text}`;
    else if (delta.type === "input_json_delta")
      inputs.set(index, `${inputs.get(index) ?? ""}${delta.partial_json}`);
    else if (type === "content_block_stop" && block && inputs.get(index))
      block.input = parseJson(inputs.get(index)!);
    else if (type === "message_delta") {
      const counted = Object.entries(part(event.usage)).filter(([, count]) => count != null);
      message = { ...message, ...delta, usage: { ...part(message.usage), ...Object.fromEntries(counted) } };
    } else if (type === "message_stop") {
      const atStart: unknown[] = Array.isArray(message.content) ? message.content : [];
      return { ...message, content: [...atStart, ...blocks.values()] };
    }
  }
  return undefined;
}
