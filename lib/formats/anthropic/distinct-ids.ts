import { isProviderId } from "../../core/ids";
import { blocksOf } from "./blocks";
import type { HistoryMessage } from "./types";

/** Keeps the ids of a history's calls distinct, since the API refuses one in which two calls have the same. */
export class DistinctIds {
  readonly #used: Set<unknown>;
  #renamed = new Map<string, string>();

  constructor(history: readonly HistoryMessage[]) {
    this.#used = new Set(history.flatMap(blocksOf).map(({ id }) => id));
  }

  /** A reply's content with each of its calls once, and a new id for one that an earlier turn had. */
  inReply<Block extends { type: string; id?: string }>(content: Block[]): Block[] {
    this.#renamed = new Map();
    return content.flatMap((block) => {
      if (block.type !== "tool_use" || block.id === undefined) return block;
      if (this.#renamed.has(block.id)) return [];
      let id = block.id;
      // Short ids are left alone: an API whose model reuses them accepts the repeats.
      for (let copy = 2; isProviderId(block.id) && this.#used.has(id); copy++) id = `${block.id}_${copy}`;
      this.#used.add(id);
      this.#renamed.set(block.id, id);
      return id === block.id ? block : { ...block, id };
    });
  }

  /** What a call of the last reply is named in the history. */
  of(id: string): string {
    return this.#renamed.get(id) ?? id;
  }
}
