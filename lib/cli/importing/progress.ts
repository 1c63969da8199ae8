import { SECOND } from "../../core/durations";

export interface Output {
  isTTY?: boolean;
  write(text: string): unknown;
}

const CLEAR_LINE = "\r\u001b[K";

/** One line that a terminal rewrites. A log gets a new line now and then instead. */
export class Progress {
  readonly #output: Output;
  #shownAt = Date.now();

  constructor(output: Output) {
    this.#output = output;
  }

  update(describe: () => string): void {
    const { isTTY } = this.#output;
    if (Date.now() - this.#shownAt < (isTTY ? SECOND / 10 : 5 * SECOND)) return;
    this.#shownAt = Date.now();
    this.#output.write(isTTY ? CLEAR_LINE + describe() : `${describe()}\n`);
  }

  say(text: string): void {
    this.clear();
    this.#output.write(`${text}\n`);
  }

  clear(): void {
    if (this.#output.isTTY) this.#output.write(CLEAR_LINE);
  }
}
