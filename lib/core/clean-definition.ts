import type { ToolDefinition } from "./event";
import { isObject } from "./json";
import { defaultRedactor, type Redactor } from "./redact";
import { certaintyOf } from "./secrets/names";
import { snapshot } from "./snapshot";

const SAMPLE_KEYWORDS = new Set(["default", "example", "examples"]);
const CHOICE_KEYWORDS = new Set(["const", "enum"]);
/** Keywords whose keys are field or definition names, which must not be read as keywords. */
const NAMED_SCHEMAS = new Set(["properties", "patternProperties", "$defs", "definitions"]);

/** A definition without the secrets in its text, defaults and examples. Throws a `RangeError` if it is nested too deeply. */
export function cleanDefinition(
  definition: ToolDefinition,
  redactor: Redactor = defaultRedactor,
): ToolDefinition {
  /** A sample of the field `name`, cleaned as an input would be. */
  function cleanSample(sample: unknown, name: string): unknown {
    const { value, secrets } = snapshot({ [name]: sample }, redactor);
    return secrets.length > 0 ? Object.values(value as object)[0] : sample;
  }

  function cleanKeyword(keyword: string, value: unknown, name: string): unknown {
    if (NAMED_SCHEMAS.has(keyword) && isObject(value))
      return mapMembers(value, (key, item) => cleanSchema(item, key));
    if (SAMPLE_KEYWORDS.has(keyword) || (CHOICE_KEYWORDS.has(keyword) && certaintyOf(name) === "certain")) {
      const isList = Array.isArray(value) && (keyword === "examples" || keyword === "enum");
      return isList ? [...new Set(value.map((item) => cleanSample(item, name)))] : cleanSample(value, name);
    }
    // These keywords are not redacted, because validation needs them exactly.
    if (keyword === "required" || keyword === "$ref") return value;
    if (keyword === "pattern" && typeof value === "string") return value;
    return cleanSchema(value, name);
  }

  function cleanSchema(node: unknown, name: string): unknown {
    if (typeof node === "string") return redactor.text(node);
    if (Array.isArray(node)) return node.map((item) => cleanSchema(item, name));
    return isObject(node) ? mapMembers(node, (keyword, value) => cleanKeyword(keyword, value, name)) : node;
  }

  const { description, input_schema, input_examples } = definition;
  return {
    ...definition,
    description: description && redactor.text(description),
    input_schema: cleanSchema(input_schema, "") as ToolDefinition["input_schema"],
    input_examples: input_examples?.map((example) => cleanSample(example, "")),
  };
}

function mapMembers(object: object, change: (key: string, value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(key, value)]));
}
