import { z } from "zod";

/** Who may call: anyone, a key of that kind or the admin, or the admin alone. */
export type Need = "nothing" | "read" | "write" | "admin";

/** One route and method. Routes validate with it, the client calls it, and the OpenAPI document describes it. */
export interface Operation<Body extends z.ZodType = z.ZodType, Answer extends z.ZodType = z.ZodType> {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** With `{id}` for its one parameter, if it has one. */
  path: string;
  summary: string;
  needs: Need;
  /** Whether it takes all the filters. Others take only `project`. */
  filtered?: boolean;
  /** Whether `format=csv` or `format=jsonl` streams every match. */
  exportable?: boolean;
  body?: Body;
  answer: Answer;
}

export type BodyOf<Op extends Operation> = Op extends { body: infer Body } ? z.output<Body> : undefined;
export type AnswerOf<Op extends Operation> = z.output<Op["answer"]>;

export const done = z.object({ ok: z.literal(true) });
export const DONE = { ok: true } as const;

export const EXPORT_FORMATS = ["csv", "jsonl"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const formatSchema = z.object({
  format: z
    .enum(["json", ...EXPORT_FORMATS], "must be json, csv or jsonl")
    .default("json")
    .describe("csv or jsonl streams every match"),
});
