import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { canonicalJson } from "../core/json";
import { normalize, type Normalized } from "./normalize";
import { canBacktrackForever, linearMatcher, nativeMatcher, type Matcher } from "./patterns";
import { listOf, propertiesOf, type Schema } from "./walk";

export type SchemaError = ErrorObject & { parentSchema: Schema };

export interface Validator extends Normalized {
  /** Starts the work budget afresh. `errors` throws once it is spent. */
  refill(): void;
  /** The errors of a value against the whole schema, or against one of its subschemas. */
  errors(value: unknown, subschema?: Schema): SchemaError[];
}

/** Work for one input, in subschemas visited. Ordinary inputs take a few hundred. */
const BUDGET = 300_000;
const REFERENCE_COST = 20;
const PATTERN_STEPS_PER_UNIT = 20;
const MAX_FORMATTED_LENGTH = 2_048;
const FORMATS = [
  ...(["date", "time", "date-time", "duration", "email", "hostname"] as const),
  ...(["ipv4", "ipv6", "uri", "uri-reference", "uuid"] as const),
];

/** Ajv, held to linear patterns and a work budget unless the schema is `trusted`. Throws if it will not compile. */
export function compileValidator(original: Schema, trusted: boolean): Validator {
  let budget = BUDGET;
  function spend(cost: number): true {
    if ((budget -= cost) < 0) throw new Error("it takes too much work");
    return true;
  }

  const matchers = new Map<string, Matcher | undefined>();
  function matcherFor(pattern: string): Matcher | undefined {
    if (!matchers.has(pattern)) {
      const linear = trusted && !canBacktrackForever(pattern) ? undefined : linearMatcher(pattern);
      if (linear && !trusted) spend(linear.cost);
      matchers.set(pattern, linear ?? (trusted ? nativeMatcher(pattern) : undefined));
    }
    return matchers.get(pattern);
  }

  function regExp(pattern: string) {
    const { test, cost } = matcherFor(pattern)!;
    const metered = (text: string) => spend((text.length * cost) / PATTERN_STEPS_PER_UNIT) && test(text);
    // Ajv tells compiled patterns apart by their text.
    return { test: trusted ? test : metered, toString: () => pattern };
  }

  const normalized = normalize(original, (pattern) => matcherFor(pattern) !== undefined);
  const ajv = new Ajv2020({
    allErrors: true,
    verbose: true,
    strict: false,
    meta: false,
    validateSchema: false,
    logger: false,
    messages: false,
    inlineRefs: false,
    ownProperties: true,
    multipleOfPrecision: 9,
    code: { optimize: false, regExp: Object.assign(regExp, { code: "matcher" }) },
  });
  for (const name of FORMATS) ajv.addFormat(name, boundedFormat(name));
  // Replaces Ajv's `uniqueItems`, which is quadratic.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    errors: false,
    validate: (unique: unknown, items: unknown[]) =>
      !unique ||
      (spend(trusted ? 0 : items.length) && new Set(items.map(canonicalJson)).size === items.length),
  });
  if (!trusted) {
    ajv.addKeyword({ keyword: "$cost", before: "$ref", errors: false, validate: spend });
    for (const schema of normalized.locations.keys()) schema.$cost = costOf(schema);
  }
  ajv.addSchema(normalized.schema, "input");
  const validateRoot = ajv.getSchema("input")!;

  function validatorFor(subschema: Schema): ValidateFunction {
    const fragment = normalized.locations.get(subschema)!.split("/").map(encodeURIComponent).join("/");
    return ajv.getSchema(`input#${fragment}`)!;
  }

  return {
    ...normalized,
    refill: () => void (budget = BUDGET),
    errors(value, subschema) {
      const validate = subschema ? validatorFor(subschema) : validateRoot;
      return validate(value) ? [] : (validate.errors as SchemaError[]);
    },
  };
}

function costOf(schema: Schema): number {
  const listed = listOf(schema.enum).length + listOf(schema.required).length;
  return 1 + (schema.$ref ? REFERENCE_COST : 0) + (listed + Object.keys(propertiesOf(schema)).length) / 10;
}

/** The format checks backtrack, so very long text passes unchecked. */
function boundedFormat(name: (typeof FORMATS)[number]): (text: string) => boolean {
  const format = fullFormats[name];
  const rule = (typeof format === "object" && "validate" in format ? format.validate : format) as
    RegExp | ((text: string) => boolean);
  return (text) =>
    text.length > MAX_FORMATTED_LENGTH || (rule instanceof RegExp ? rule.test(text) : rule(text));
}
