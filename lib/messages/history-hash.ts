import { hashOf } from "../core/ids";
import { canonicalJson, type JsonObject } from "../core/json";
import { blocksOf, isCallBlock, isResultBlock, textOf, type Message } from "./blocks";

/** A running hash of a conversation, computed only if it is asked for. */
export class HistoryHash {
  #hash: string;
  #unhashed: Message[] = [];

  constructor(start = "") {
    this.#hash = start;
  }

  add(message: Message): void {
    this.#unhashed.push(message);
  }

  current(): string {
    for (const message of this.#unhashed.splice(0)) {
      this.#hash = hashOf(this.#hash, canonicalJson([message.role, blocksOf(message).flatMap(essenceOf)]));
    }
    return this.#hash;
  }
}

/** What stays the same each time a block is sent again. Cache marks move, and thinking may be dropped. */
function essenceOf(block: JsonObject): unknown[] {
  if (isCallBlock(block)) return [block.id, block.name, block.input];
  if (isResultBlock(block)) return [block.tool_use_id, textOf(block.content)];
  return block.text ? [block.text] : [];
}
