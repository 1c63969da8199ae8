import { hashOf } from "../core/ids";

/** Random choices that depend only on the seed. */
export class Chance {
  readonly #seed: string;
  #draws = 0;

  constructor(...seed: (string | number)[]) {
    this.#seed = seed.join("/");
  }

  /** From 0 up to 1. */
  next(): number {
    return parseInt(this.hex().slice(0, 8), 16) / 2 ** 32;
  }

  hex(): string {
    return hashOf(this.#seed, this.#draws++);
  }

  happens(probability: number): boolean {
    return this.next() < probability;
  }

  /** A whole number, both ends included. */
  between(low: number, high: number): number {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]!;
  }

  /** Mostly near the median, with the long tail that latencies have. */
  around(median: number): number {
    const draw = this.next() * 0.996 + 0.002;
    return Math.round(median * (draw / (1 - draw)) ** 0.28);
  }
}
