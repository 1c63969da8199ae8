import { hashOf } from "../../core/ids";
import { canonicalJson } from "../../core/json";
import type { Message, Part } from "../message";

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
      this.#hash = hashOf(this.#hash, canonicalJson([message.role, message.parts.flatMap(hashedFields)]));
    }
    return this.#hash;
  }
}

/** Event ids are made from this hash, so a change here makes a log that is imported again count twice. */
function hashedFields(part: Part): unknown[] {
  if (part.kind === "call") return [part.id, part.name, part.input];
  if (part.kind === "result") return [part.callId, part.text];
  return part.text ? [part.text] : [];
}
