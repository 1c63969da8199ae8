import { group, sum } from "d3-array";
import { MAX_LIMIT, type Scope } from "../../api/filters";
import type { DefinitionVersion, FieldNode, ToolSchema } from "../../api/schemas";
import { formatTime } from "../../core/time";
import { fieldTree, type Field } from "../../schema/field-tree";
import type { Reader } from "../db/database";
import { loadDefinitions, versionsOfTool } from "../definitions";
import { compareVersions, MAX_VERSIONS } from "./compare-versions";
import { listProblems } from "./list-problems";

/** A tool's latest schema as a tree with each field's findings in the range, and its versions. */
export async function toolSchema(db: Reader, scope: Scope, tool: string): Promise<ToolSchema> {
  const { project } = scope;
  const refs = await versionsOfTool(db, project, tool);
  const stored = await loadDefinitions(db, project, refs.slice(-MAX_VERSIONS).reverse());
  const changes = await compareVersions(db, { project, tool }, refs);
  const { problems } = await listProblems(
    db,
    { ...scope, tool, limit: MAX_LIMIT, cursor: undefined },
    "finding",
  );
  const byPath = group(problems, ({ path }) => path ?? "");

  const withFindings = (field: Field): FieldNode => {
    const findings = (byPath.get(field.path) ?? [])
      .flatMap(({ id, cause, failures }) => (cause ? { id, cause, failures } : []))
      .sort((a, b) => b.failures - a.failures);
    return {
      ...field,
      findings,
      failures: sum(findings, ({ failures }) => failures),
      children: field.children.map(withFindings),
    };
  };
  const [latest] = stored;
  return {
    definition: latest?.definition,
    note: latest?.checker.note,
    root: withFindings(fieldTree(latest?.definition.input_schema, [...byPath.keys()])),
    versions: stored.map(({ version, firstAt, definition }): DefinitionVersion => ({
      version,
      firstUsedAt: firstAt === null ? null : formatTime(firstAt),
      definition,
      comparison: changes.find((change) => change.version === version)?.comparison,
    })),
  };
}
