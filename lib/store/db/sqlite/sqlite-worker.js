import { open, run } from "./connection.js";

/** @type {ReturnType<typeof open> | undefined} */
let db;

/** @param {{ config: import("./connection.js").Config, statement: import("./connection.js").Statement }} message */
export default function answer({ config, statement }) {
  try {
    return run((db ??= open(config)), statement);
  } catch (error) {
    // Of an error, only the message and the cause pass between threads.
    const { message, code } = /** @type {NodeJS.ErrnoException} */ (error);
    // eslint-disable-next-line preserve-caught-error
    throw new Error(message, { cause: { code } });
  }
}

export const close = () => void db?.close();
