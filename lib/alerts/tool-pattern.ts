/** Whether a name fits a pattern in which `*` stands for any text. It never backtracks. */
export function matchesTool(pattern: string, tool: string): boolean {
  const [first = "", ...inner] = pattern.split("*");
  const last = inner.pop();
  if (last === undefined) return tool === first;
  let position = first.length;
  for (const part of inner) {
    const found = tool.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return tool.startsWith(first) && tool.endsWith(last) && position <= tool.length - last.length;
}
