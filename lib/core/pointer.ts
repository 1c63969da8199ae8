/** JSON Pointers (RFC 6901). The empty pointer is the whole value. */

export function childPointer(parent: string, key: string | number): string {
  return `${parent}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

export function toPointer(segments: readonly (string | number)[]): string {
  return segments.reduce<string>(childPointer, "");
}

export function pointerSegments(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function valueAt(root: unknown, pointer: string): unknown {
  let value = root;
  for (const segment of pointerSegments(pointer)) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, segment)) return undefined;
    value = (value as Record<string, unknown>)[segment];
  }
  return value;
}

/** Whether `pointer` is `ancestor` or lies inside it. */
export function isWithin(pointer: string, ancestor: string): boolean {
  return pointer === ancestor || pointer.startsWith(`${ancestor}/`);
}

/** A pointer as people write a field: `/items/0/sku` is `items[0].sku`, and a `*` is `[]`. */
export function fieldName(pointer: string): string {
  if (pointer === "") return "the input";
  return pointerSegments(pointer).reduce((name, segment) => {
    if (segment === "*") return `${name}[]`;
    if (/^\d+$/.test(segment)) return `${name}[${segment}]`;
    return name ? `${name}.${segment}` : segment;
  }, "");
}

/** The path of a field as people write it: `items[].sku` and `items[0].sku` are `/items/*\/sku`. A pointer stays as it is. */
export function pathOfField(field: string): string {
  return field.startsWith("/")
    ? field
    : toPointer(
        field
          .replace(/\[\d*\]/g, ".*")
          .split(".")
          .filter(Boolean),
      );
}
