import { matchAt, type Finder, type Span } from "./finder";
import { certaintyOf } from "./names";
import { isSecretValue } from "./values";

const INSERT = /\binto\s{1,20}[^\s(]{1,200}\s{0,20}\(([^()]{1,2000})\)\s{0,20}values\s{0,20}/gi;
const TOKEN = /'(?:[^']|''){0,4000}'|[(),]|[^'(),;]+/y;

/** The strings that an `INSERT` puts into columns with a secret's name. */
export const sqlInserts: Finder = {
  prefilter: /values\s{0,20}\(/,
  find(text) {
    const spans: Span[] = [];
    let index = 0;
    for (let insert; (insert = matchAt(INSERT, text, index));) {
      const names = insert[1]!.split(",").map((name) => name.replace(/\W/g, ""));
      const certainties = names.map(certaintyOf);
      index = insert.index + insert[0].length;
      let [depth, column] = [0, 0];
      for (let token; (token = matchAt(TOKEN, text, index)?.[0]); index += token.length) {
        if (token === "(") column = depth++ === 0 ? 0 : column;
        else if (token === ")") depth--;
        else if (token === ",") column += depth === 1 ? 1 : 0;
        else if (depth <= 0 && token.trim()) break;
        const certainty = certainties[column];
        if (certainty && token.startsWith("'") && isSecretValue(certainty, token.slice(1, -1)))
          spans.push({ start: index + 1, end: index + token.length - 1, name: names[column] });
      }
    }
    return spans;
  },
};
