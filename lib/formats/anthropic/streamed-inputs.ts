import { isObject, parseJson, type JsonObject } from "../../core/json";
import { wrapUnparsedInput } from "./blocks";

/**
 * A listener for the SDK's `streamEvent` that parses the inputs of calls in the SDK's place. With
 * `eager_input_streaming` an input need not be JSON, and the SDK then throws, or guesses at what was meant.
 */
export function parseStreamedInputs(): (event: JsonObject, message: { content: JsonObject[] }) => void {
  const open = new Map<unknown, { block: JsonObject; json: string }>();
  return ({ type, index, content_block: started, delta }, { content }) => {
    if (type === "content_block_start" && isObject(started) && started.type === "tool_use")
      open.set(index, { block: { ...started }, json: "" });
    const call = open.get(index);
    // The SDK takes out a block that the API marks as incomplete.
    if (!call || content[index as number]?.id !== call.block.id) return;
    if (isObject(delta) && typeof delta.partial_json === "string") call.json += delta.partial_json;
    if (type === "content_block_stop") open.delete(index);
    // An input counts as unparsed until its block ends, since the stream may break off.
    const input = type === "content_block_stop" ? parseJson(call.json) : undefined;
    if (call.json.trim() !== "") call.block.input = isObject(input) ? input : wrapUnparsedInput(call.json);
    content[index as number] = call.block;
  };
}
