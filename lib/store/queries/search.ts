import { expressionBuilder, sql, type Expression, type SqlBool } from "kysely";
import type { Tables } from "../db/database";

const eb = expressionBuilder<{ c: Tables["calls"] }, "c">();

/** Through upper case, so that letters with two small forms, such as σ and ς, become one. */
function foldLetter(letter: string): string {
  const upper = letter.toUpperCase();
  return (upper.length === letter.length ? upper : letter).toLowerCase();
}

/** Literal text anywhere in the column, ignoring case. */
export function contains(column: Expression<string | null>, text: string): Expression<SqlBool> {
  const letters = [...text];
  // SQLite's lower() knows only ASCII, as does PostgreSQL's in the C locale. The text's other letters are replaced one by one.
  const forms = letters.flatMap((letter) => [
    letter,
    letter.toUpperCase(),
    ...(/σ/i.test(letter) ? "ς" : ""),
  ]);
  const folded = [...new Set(forms)]
    .filter((form) => /^\P{ASCII}$/u.test(form) && form !== foldLetter(form))
    .reduce((inner, form) => sql<string>`replace(${inner}, ${form}, ${foldLetter(form)})`, column);
  const pattern = letters.map(foldLetter).join("").replace(/[!%_]/g, "!$&");
  return sql<boolean>`lower(${folded}) LIKE ${`%${pattern}%`} ESCAPE '!'`;
}

/** An input is stored as compact JSON. These are the forms that text typed or copied from a page may have there. */
function storedForms(text: string): string[] {
  const insideString = JSON.stringify(text).slice(1, -1);
  const fromOneLine = text.replaceAll('": ', '":');
  const fromIndented = /["[{]/.test(text) ? text.replace(/("(?:[^"\\]|\\.)*"?)|\s+/g, "$1") : text;
  const fromPreview = text.replace(/(^|, )([^\s",:]+): /g, (_all, comma, key) => `${comma && ',"'}${key}":`);
  return [...new Set([text, insideString, fromOneLine, fromIndented, fromPreview])];
}

/** The call `c` has the text in its message, its input or one of its ids. */
export function callContains(text: string): Expression<SqlBool> {
  return eb.or([
    ...(["c.message", "c.errorCode", "c.requestId", "c.toolUseId"] as const).map((column) =>
      contains(eb.ref(column), text),
    ),
    ...storedForms(text).map((form) => contains(eb.ref("c.input"), form)),
    eb("c.id", "=", text),
    eb("c.traceId", "=", text),
  ]);
}
