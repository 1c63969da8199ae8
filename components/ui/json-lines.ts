import { childPointer } from "@/lib/core/pointer";

export interface JsonLine {
  /** Of the value that the line begins, ends or holds. */
  pointer: string;
  depth: number;
  key?: string;
  text: string;
  comma: boolean;
}

/** A value as `JSON.stringify` would indent it, each line knowing where it stands. */
export function jsonLines(root: unknown): JsonLine[] {
  const lines: JsonLine[] = [];
  function visit(value: unknown, line: Omit<JsonLine, "text">): void {
    const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
    if (entries.length === 0) return void lines.push({ ...line, text: JSON.stringify(value) });
    const isArray = Array.isArray(value);
    lines.push({ ...line, text: isArray ? "[" : "{", comma: false });
    entries.forEach(([key, item], index) => {
      const place = { pointer: childPointer(line.pointer, key), depth: line.depth + 1 };
      visit(item, { ...place, key: isArray ? undefined : key, comma: index < entries.length - 1 });
    });
    lines.push({ ...line, key: undefined, text: isArray ? "]" : "}" });
  }
  visit(root, { pointer: "", depth: 0, comma: false });
  return lines;
}
