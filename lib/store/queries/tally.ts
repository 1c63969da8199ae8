import sql, { empty, join, raw, type Sql } from "sql-template-tag";
import type { Scope } from "../../api/filters";
import { blameOf, BLAMES, FAILURE_CLASSES, isFault, type Blame, type FailureClass } from "../../core/classes";
import { all, equals, oneOf, total } from "../db/clauses";
import type { Reader } from "../db/database";
import { snakeCase } from "../db/table";
import { ALL_TOOLS } from "../derive/rollups";
import { LATENCY_BINS, type LatencyColumn } from "../latency";
import { cover, ROLLUP_WIDTHS, spanOf, type Span } from "../time-buckets";
import { WITH_VERDICT } from "./judged-calls";
import { inRollup, inSegments } from "./segments";

export const COUNT_METRICS = [
  "calls",
  "failures",
  "faults",
  "flagged",
  "schemaErrors",
  "retries",
  "silentRetries",
  "loops",
  "blocked",
] as const;
export const BLAME_METRICS = BLAMES.map((blame) => `${blame}Blamed` as const);
export const LATENCY_METRICS = LATENCY_BINS.map(({ column }) => column);
export type Metric = (typeof COUNT_METRICS)[number] | `${Blame}Blamed` | LatencyColumn;

interface Dimensions {
  /** The position of the span among those asked for. */
  span: number;
  tool: string;
  class: FailureClass | null;
  model: string | null;
  release: string | null;
  environment: string | null;
}

export interface TallyRequest<By, Of> {
  by: readonly By[];
  metrics: readonly Of[];
  /** The stretches of time to count. By default, the scope's range as one. */
  spans?: readonly Span[];
  /** Counts only these tools. */
  tools?: readonly string[];
  /** Leaves out calls whose times are estimated. */
  exactTimesOnly?: boolean;
}

/**
 * Exact counts of calls, from rollups and from raw calls for the ragged ends.
 * A class or blame in the scope narrows the failures that are counted, never the calls.
 */
export async function tally<By extends keyof Dimensions, Of extends Metric>(
  db: Reader,
  scope: Scope,
  { by, metrics, spans = [spanOf(scope)], tools, exactTimesOnly }: TallyRequest<By, Of>,
): Promise<(Pick<Dimensions, By> & Record<Of, number>)[]> {
  const { rolled, ragged } = cover(spans, scope.conversation === undefined ? ROLLUP_WIDTHS : []);
  const perTool = (by as readonly string[]).includes("tool");
  const inScope = all(
    sql`c.project = ${scope.project}`,
    equals("c.tool", scope.tool),
    tools && oneOf("c.tool", tools),
    equals("c.model", scope.model),
    equals("c.release", scope.release),
    equals("c.environment", scope.environment),
    exactTimesOnly && sql`NOT c.at_estimated`,
  );

  const select = (source: Source, from: Sql): Promise<Record<string, unknown>[]> => {
    const keys = by.map((key) =>
      raw(key === "span" ? "s.span" : key === "class" ? source.class : `c.${key}`),
    );
    const sums = metrics.map(
      (metric) => sql`${total(expressionOf(metric, source, scope))} AS ${raw(snakeCase(metric))}`,
    );
    return db.query(
      sql`SELECT ${join([...keys, ...sums])} FROM ${from} ${keys.length ? sql`GROUP BY ${join(keys)}` : empty}`,
    );
  };
  // The sum keeps SQLite off the index of times, where that of conversations is better.
  const time = scope.conversation === undefined ? "c.at" : "c.at + 0";
  const parts = await Promise.all([
    rolled.length === 0
      ? []
      : select(
          ROLLED,
          sql`${inSegments(db.engine, rolled, sql`rollups c`, inRollup("c"))} AND ${inScope} AND c.calls > 0
            AND ${scope.tool === undefined ? sql`c.tool ${raw(perTool ? "<>" : "=")} ${ALL_TOOLS}` : all()}`,
        ),
    ragged.length === 0
      ? []
      : select(
          RAW,
          sql`${inSegments(db.engine, ragged, sql`calls c ${WITH_VERDICT}`, { time })}
            AND ${all(inScope, equals("c.conversation", scope.conversation))}`,
        ),
  ]);

  const merged = new Map<string, Record<string, unknown>>();
  for (const row of parts.flat()) {
    const key = JSON.stringify(by.map((dimension) => row[dimension]));
    const sum = merged.get(key);
    if (!sum) merged.set(key, row);
    else for (const metric of metrics) sum[metric] = (sum[metric] as number) + (row[metric] as number);
  }
  return [...merged.values()] as (Pick<Dimensions, By> & Record<Of, number>)[];
}

/** How one table spells the counters. */
interface Source {
  class: string;
  counter(name: string): string;
}

const one = (condition: string): string => `CASE WHEN ${condition} THEN 1 ELSE 0 END`;

const RAW_COUNTERS: Record<string, string> = {
  calls: "1",
  flagged: one("c.is_error"),
  schemaErrors: one("v.violations IS NOT NULL"),
  retries: one("v.is_retry"),
  silentRetries: "CASE WHEN c.attempts > 1 THEN c.attempts - 1 ELSE 0 END",
  loops: one("v.starts_loop"),
  ...Object.fromEntries(
    LATENCY_BINS.map(({ column, from, to }) => [
      column,
      one(`c.duration_ms >= ${from}${to ? ` AND c.duration_ms < ${to}` : ""}`),
    ]),
  ),
};

const RAW: Source = { class: "v.class", counter: (name) => RAW_COUNTERS[name] ?? "0" };
const ROLLED: Source = { class: "c.class", counter: (name) => `c.${snakeCase(name)}` };

/** The classes that a scope lets through, or undefined if it names no class or blame. */
export function classesIn(scope: Pick<Scope, "class" | "blame">): FailureClass[] | undefined {
  if (!scope.class && !scope.blame) return undefined;
  return FAILURE_CLASSES.filter(
    (name) => (scope.class ?? name) === name && (scope.blame ?? blameOf(name)) === blameOf(name),
  );
}

function expressionOf(metric: Metric, source: Source, scope: Scope): Sql {
  const chosen = classesIn(scope);
  const among = (counter: string, isWanted: (name: FailureClass) => boolean = () => true): Sql => {
    const isCounted = oneOf(source.class, (chosen ?? FAILURE_CLASSES).filter(isWanted));
    return sql`CASE WHEN ${isCounted} THEN ${raw(source.counter(counter))} ELSE 0 END`;
  };
  if (metric === "blocked")
    return raw(`CASE WHEN ${source.class} = 'blocked' THEN ${source.counter("calls")} ELSE 0 END`);
  if (metric === "failures") return among("calls");
  if (metric === "faults") return among("calls", isFault);
  if (metric.endsWith("Blamed")) return among("calls", (name) => metric === `${blameOf(name)}Blamed`);
  if (chosen && (metric === "flagged" || metric === "schemaErrors" || metric === "loops"))
    return among(metric);
  return raw(source.counter(metric));
}
