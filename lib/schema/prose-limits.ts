import { choicesOf, typesOf, type Schema } from "./walk";

export interface ProseLimit {
  keyword: string;
  limit: number;
}

const NUMBER = String.raw`(\d{1,9}(?:,\d{3}){0,3})(?![.,]?\d)`;
const UNIT = String.raw`(?: ?([a-z%]{1,20}))?`;
const UPPER = new RegExp(
  String.raw`(?<![a-z])(?:max(?:imum)?(?: (?:value|length|allowed))?(?: is| of)?[:.=]? ?|(?:at most|up to|no more than|(?:not|cannot) exceed|limited to) |between \d{1,9} and |\(\d{1,9} ?(?:-|to) ?)${NUMBER}${UNIT}`,
  "i",
);
const LOWER = new RegExp(
  String.raw`\b(?:min(?:imum)?(?: (?:value|length))?(?: is| of)?[:.=]? ?|at least |between (?=\d{1,9} and ))${NUMBER}${UNIT}`,
  "i",
);
const EXAMINED_LENGTH = 2_000;

const KEYWORDS = {
  number: ["minimum", "maximum"],
  string: ["minLength", "maxLength"],
  array: ["minItems", "maxItems"],
} as const;

/** The limits that a field's description states and none of its subschemas declares. */
export function limitsOnlyInProse(description: string, parts: Schema[]): ProseLimit[] {
  if (parts.some(choicesOf)) return [];
  const types = parts.flatMap(typesOf);
  return [LOWER, UPPER].flatMap((wording, side) => {
    const [, digits, unit = ""] = wording.exec(description.slice(0, EXAMINED_LENGTH)) ?? [];
    const measured = measuredBy(unit, types);
    if (digits === undefined || !measured) return [];
    const keyword = KEYWORDS[measured][side]!;
    const exclusive = keyword.replace(/^m/, "exclusiveM");
    const isDeclared = parts.some((part) => keyword in part || exclusive in part);
    return isDeclared ? [] : { keyword, limit: Number(digits.replaceAll(",", "")) };
  });
}

/** "Up to 5 keywords" in a string and "max 10 MB" of an array are limits that no keyword can state. */
function measuredBy(unit: string, types: string[]): keyof typeof KEYWORDS | undefined {
  if (/^char/i.test(unit)) return types.includes("string") ? "string" : undefined;
  if (/^([kmg]i?b|bytes|tokens|words)$/i.test(unit)) return undefined;
  if (types.includes("array")) return "array";
  return types.includes("number") || types.includes("integer") ? "number" : undefined;
}
