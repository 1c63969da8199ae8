import type { Sql } from "sql-template-tag";
import type { Prisma } from "../generated/sqlite/client";
import type { Engine, Transaction } from "./database";

type RawRow = Record<string, unknown>;

export function sessionOn(engine: Engine, models: Prisma.TransactionClient): Transaction {
  const textOf = (statement: Sql): string => (engine === "sqlite" ? statement.sql : statement.text);
  return {
    engine,
    models,
    execute: (statement) => models.$executeRawUnsafe(textOf(statement), ...statement.values),
    query: async <Row>(statement: Sql) =>
      plainRows(await models.$queryRawUnsafe<RawRow[]>(textOf(statement), ...statement.values)) as Row[],
  };
}

function plainRows(rows: RawRow[]): RawRow[] {
  const keys = Object.keys(rows[0] ?? {}).map((column) => [column, camelCase(column)] as const);
  return rows.map((row) => {
    const plain: RawRow = {};
    for (const [column, key] of keys) {
      const value = row[column];
      plain[key] = typeof value === "bigint" ? Number(value) : value;
    }
    return plain;
  });
}

function camelCase(column: string): string {
  return column.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
}

export function snakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
