export function share(part: number, whole: number): string {
  return `${whole === 0 ? "n/a" : `${((100 * part) / whole).toFixed(1)}%`} (${part}/${whole})`;
}

/** The first column is set to the left, and the others to the right. */
export function table(rows: string[][]): string[] {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => (column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column))))
      .join("  "),
  );
}
