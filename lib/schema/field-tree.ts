import { childPointer, pointerSegments } from "../core/pointer";
import { describeSchema } from "./describe";
import { propertiesOf, requiredOf, subschemasAt, type Schema } from "./walk";

export interface Field {
  name: string;
  path: string;
  allows?: string;
  description?: string;
  required: boolean;
  children: Field[];
}

const MAX_FIELDS = 500;
const MAX_DEPTH = 12;

/** A schema's fields as a tree, with a place for each of `extraPaths` too. A recursive part is shown once. */
export function fieldTree(schema: Schema | undefined, extraPaths: readonly string[]): Field {
  const root: Field = { name: "", path: "", required: true, children: [] };
  const queue = [{ field: root, above: [] as Schema[][] }];
  for (const { field, above } of queue) {
    const parts = schema ? subschemasAt(schema, field.path).map((found) => found.schema) : [];
    if (!schema || !parts[0]) continue;
    field.allows = describeSchema(schema, parts[0]);
    field.description = parts.map(({ description }) => description).find((text) => typeof text === "string");
    const fresh = above.length < MAX_DEPTH ? parts.filter((part) => !above.flat().includes(part)) : [];
    const segments = new Set(fresh.flatMap((part) => Object.keys(propertiesOf(part))));
    if (fresh.some(({ items }) => typeof items === "object")) segments.add("*");
    for (const segment of [...segments].slice(0, MAX_FIELDS - queue.length)) {
      const child = childOf(field, segment);
      child.required = parts.some((part) => requiredOf(part).includes(segment));
      queue.push({ field: child, above: [...above, parts] });
    }
  }
  for (const path of extraPaths) pointerSegments(path).reduce(childOf, root);
  return root;
}

function childOf(parent: Field, segment: string): Field {
  const path = childPointer(parent.path, segment);
  let child = parent.children.find((other) => other.path === path);
  if (!child)
    parent.children.push(
      (child = { name: segment === "*" ? "[]" : segment, path, required: false, children: [] }),
    );
  return child;
}
