export const AXIS = {
  tickLine: false,
  axisLine: false,
  tick: { fill: "var(--color-muted)", fontSize: 11 },
} as const;
export const GRID = { vertical: false, stroke: "var(--color-line)" } as const;
export const CURSOR = { fill: "var(--color-ink)", fillOpacity: 0.06 } as const;
