import { isObject, parseJson } from "../core/json";
import { childPointer, isWithin, pointerSegments } from "../core/pointer";
import type { SchemaError, Validator } from "./validator";
import { choicesOf, listOf, type Schema } from "./walk";

/** One validator error, after each union has been narrowed to the branch that was meant. */
export interface Complaint {
  keyword: string;
  pointer: string;
  value: unknown;
  /** The schema that holds the keyword. */
  schema: Schema;
  /** The property that is missing or refused. */
  property?: string;
}

/** Keywords that depend on a value's whole content, so a cut or a redaction inside it can break them. */
const DEPENDS_ON_CONTENT = new Set(["enum", "const", "uniqueItems", "contains", "not", "oneOf"]);

export function findComplaints(
  validator: Validator,
  input: unknown,
  altered: readonly string[],
): Complaint[] {
  function isExcused({ keyword, pointer }: Complaint): boolean {
    // An omitted constraint makes more values match, which would make `not` and `oneOf` fail wrongly.
    if (validator.partial && (keyword === "not" || keyword === "oneOf")) return true;
    return altered.some(
      (at) => isWithin(pointer, at) || (DEPENDS_ON_CONTENT.has(keyword) && isWithin(at, pointer)),
    );
  }

  function fromErrors(errors: SchemaError[], base: string): Complaint[] {
    const groups: Complaint[][] = [];
    // Backwards, because Ajv lists the errors of a union's branches just before the union's own.
    for (let index = errors.length - 1; index >= 0; index--) {
      const error = errors[index]!;
      const complaint = toComplaint(error, base);
      if (error.keyword === "anyOf" || error.keyword === "oneOf") {
        const lastTried = (error.params.passingSchemas as number[] | null | undefined)?.[1];
        const tried = listOf(error.schema).slice(0, lastTried);
        const branches = tried.map((branch) => errorsOf(error.data, branch));
        index -= branches.flat().length + tried.filter((branch) => branch === false).length;
        if (lastTried === undefined) {
          const possible = branches.filter((errors) => errors.length > 0);
          groups.push(
            narrow(
              complaint,
              possible.map((errors) => fromErrors(errors, complaint.pointer)),
              tried,
            ),
          );
          continue;
        }
      }
      if (error.keyword === "contains") {
        index -= listOf(error.data).flatMap((item) => errorsOf(item, error.schema)).length;
      }
      if (error.keyword !== "if" && error.propertyName === undefined && !isExcused(complaint)) {
        groups.push([complaint]);
      }
    }
    return groups.reverse().flat();
  }

  function errorsOf(value: unknown, schema: unknown): SchemaError[] {
    return isObject(schema) ? validator.errors(value, schema) : [];
  }

  function narrow(union: Complaint, branches: Complaint[][], schemas: unknown[]): Complaint[] {
    if (branches.some((branch) => branch.length === 0)) return [];
    const atUnion = (complaint: Complaint) => complaint.pointer === union.pointer;
    const rightType = branches.filter((branch) => !branch.some((c) => c.keyword === "type" && atUnion(c)));
    const parsed = typeof union.value === "string" ? parseJson(union.value) : undefined;
    const fitsOnceParsed =
      typeof parsed === "object" && parsed !== null && schemas.some((s) => errorsOf(parsed, s).length === 0);
    if (rightType.length === 0 || fitsOnceParsed) return [{ ...union, keyword: "type" }];

    const tagsOf = (branch: Complaint[]) =>
      branch.filter((complaint) => isDiscriminator(complaint, union.pointer));
    const rightTag = rightType.filter((branch) => tagsOf(branch).length === 0);
    const sharedTag = mergeDiscriminators(rightType.map(tagsOf));
    if (rightTag.length === 0 && rightType.length > 1 && sharedTag) return [sharedTag];
    const candidates = rightTag.length > 0 ? rightTag : rightType;
    return candidates.reduce((best, branch) => (branch.length < best.length ? branch : best));
  }

  return fromErrors(validator.errors(input), "");
}

function toComplaint(
  { keyword, instancePath, data, parentSchema, params }: SchemaError,
  base: string,
): Complaint {
  const property: string | undefined =
    params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
  const schema = isObject(parentSchema) ? parentSchema : { not: {} };
  return { keyword, pointer: base + instancePath, value: data, schema, property };
}

/** Whether the error is about a union's discriminator: a fixed value, or a property such as `kind`. */
function isDiscriminator({ keyword, pointer, schema }: Complaint, union: string): boolean {
  if (keyword !== "const" && keyword !== "enum") return false;
  if (pointer === union) return true;
  return choicesOf(schema)?.length === 1 && pointer === childPointer(union, pointerSegments(pointer).at(-1)!);
}

/** When every branch refuses the same discriminator, that is the one mistake, and any branch's value is allowed. */
function mergeDiscriminators(tagsByBranch: Complaint[][]): Complaint | undefined {
  const first = tagsByBranch[0]?.[0];
  const same = tagsByBranch.map((tags) => tags.find((tag) => tag.pointer === first?.pointer));
  if (!first || same.includes(undefined)) return undefined;
  const choices = new Set(same.flatMap((tag) => choicesOf(tag!.schema) ?? []));
  return { ...first, keyword: "enum", schema: { enum: [...choices] } };
}
