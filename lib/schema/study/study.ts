import { group } from "d3-array";
import type { Cause } from "../../core/causes";
import { plainError } from "../../core/error-text";
import { changesBetween, leafOf, parentOf, siblingOf, type Recorded } from "../fields";
import type { Violation } from "../violation";
import { requiredOf, subschemasAt, type Schema } from "../walk";
import { isCause } from "./accept";
import { candidatesOf, renamesIn } from "./candidates";
import { countConversations, messageWords, type Cohort, type Compared, type Failed } from "./cohort";
import { familyOf, withPatterns, type Pattern } from "./pattern";
import type { Trait } from "./trait";
import { isEnough, weigh, type Weighed } from "./weigh";

export interface StudiedFailure extends Failed {
  id: string;
  /** What the validator says of the input. */
  violations: Violation[];
  schema?: Schema;
}

export interface Samples {
  /** Newest first. */
  failures: StudiedFailure[];
  /** Inputs that worked around the time of a failure, under the same definition. */
  workingNear(failure: StudiedFailure): Promise<Recorded[]> | Recorded[];
}

const EXAMINED_LENGTH = 600;
const MAX_CAUSES_OF_A_MESSAGE = 3;
const MAX_POOLED = 60;
const MAX_RENAMES = 20;
/** Of traits that explain as much, the one that says more comes first. */
const PRECEDENCE: Trait["kind"][] = [
  ...(["wrapped", "renamed", "json_text", "null", "empty", "type"] as const),
  ...(["outside", "above", "below", "shape", "family", "absent", "present"] as const),
];

/** The patterns behind one tool's failures: those of each error message, then those across messages. */
export async function study({ failures, workingNear }: Samples): Promise<Pattern[]> {
  const compared = failures.map(compare);
  const patterns = renamesBehind(compared.filter(({ violations }) => violations.length > 0));
  const unexplained = () =>
    compared.filter((failure) => withPatterns(failure, failure.violations, patterns).length === 0);

  async function explain(scope: string, members: (Compared & StudiedFailure)[]): Promise<void> {
    const [latest] = members;
    const family = latest && familyOf(latest.class);
    if (!family || !isEnough(members)) return;
    // Failures of one run share their retry, which must count once.
    const working = [
      ...new Set([...members.flatMap(({ retry }) => retry ?? []), ...(await workingNear(latest))]),
    ];
    patterns.push(...patternsOf({ family, failures: members, working, schema: latest.schema }, scope));
  }

  for (const [id, members] of group(unexplained(), ({ group }) => group)) await explain(id, members);
  for (const [family, members] of group(unexplained(), (failure) => familyOf(failure.class))) {
    const isMixed = new Set(members.map(({ group }) => group)).size > 1;
    if (family && isMixed) await explain(family, members.slice(0, MAX_POOLED));
  }
  return patterns;
}

function compare(failure: StudiedFailure): Compared & StudiedFailure {
  const message = plainError(failure.message).slice(0, EXAMINED_LENGTH);
  const changes = failure.retry ? changesBetween(failure.input, failure.retry.input) : [];
  return { ...failure, message, changes, words: messageWords(message) };
}

function patternsOf(whole: Cohort, scope: string): Pattern[] {
  const patterns: Pattern[] = [];
  let cohort = whole;
  while (patterns.length < MAX_CAUSES_OF_A_MESSAGE && isEnough(cohort.failures)) {
    const [best] = candidatesOf(cohort)
      .flatMap((candidate) => weigh(cohort, candidate) ?? [])
      .filter((weighed) => isCause(cohort, weighed))
      .sort(byMerit);
    if (!best) break;
    const { path, trait, hits, coverage, isSignificant, ...support } = best;
    patterns.push({ scope, path, cause: causeOf(best, cohort.schema), trait, support });
    cohort = { ...cohort, failures: cohort.failures.filter((failure) => !hits.includes(failure)) };
  }
  return patterns;
}

function byMerit(a: Weighed, b: Weighed): number {
  const merits = ({ failures, repaired, fixedAlone, trait, isNamed, path }: Weighed) => [
    Number(repaired > 0 && trait.kind !== "shape"),
    failures,
    fixedAlone,
    Number("isStated" in trait && trait.isStated),
    -PRECEDENCE.indexOf(trait.kind),
    Number(isNamed),
    -path.split("/").length,
  ];
  const ofA = merits(a);
  return (
    merits(b)
      .map((merit, index) => merit - (ofA[index] ?? 0))
      .find(Boolean) ?? 0
  );
}

function causeOf({ path, trait }: Weighed, schema: Schema | undefined): Cause {
  const unseen = (cause: Cause): Cause => (schema ? "undeclared_constraint" : cause);
  const parents = schema ? subschemasAt(schema, parentOf(path)) : [];
  const isOptional =
    !path.endsWith("/*") && !parents.some((parent) => requiredOf(parent.schema).includes(leafOf(path)));
  switch (trait.kind) {
    case "renamed":
      return "misnamed_property";
    case "wrapped":
      return "wrapped_input";
    case "json_text":
      return "stringified_json";
    case "type":
      return "wrong_type";
    case "null":
      return isOptional ? "null_for_optional" : "undeclared_constraint";
    case "empty":
      return isOptional ? "empty_for_optional" : "undeclared_constraint";
    case "absent":
      return unseen("missing_required");
    case "present":
      return schema && subschemasAt(schema, path).length > 0
        ? "undeclared_constraint"
        : "unexpected_property";
    case "outside":
      return unseen("enum_mismatch");
    default:
      // The same with and without a schema, so that the finding outlives the definition's arrival.
      return "undeclared_constraint";
  }
}

/** Where the validator refused an input without seeing that a name was wrong, one retry is evidence enough. */
function renamesBehind(failures: (Compared & StudiedFailure)[]): Pattern[] {
  const seen = failures.flatMap((failure) =>
    renamesIn(failure).flatMap(({ path, trait }) => {
      const sentAs = "sentAs" in trait ? trait.sentAs : "";
      const paths = [path, siblingOf(path, sentAs)];
      const isUnseen = failure.violations.some((violation) =>
        violation.cause === "misnamed_property"
          ? violation.sentAs === sentAs && violation.path !== path
          : ["missing_required", "unexpected_property"].includes(violation.cause) &&
            paths.includes(violation.path),
      );
      return isUnseen ? [{ path, trait, failure, key: paths.join() }] : [];
    }),
  );
  return [...group(seen, ({ key }) => key).values()]
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_RENAMES)
    .map((same): Pattern => {
      const repaired = countConversations(same.map(({ failure }) => failure));
      const support = {
        failures: same.length,
        fixedAlone: 0,
        repaired,
        isNamed: false,
        working: 0,
        workingWithTrait: 0,
      };
      return { scope: null, path: same[0]!.path, cause: "misnamed_property", trait: same[0]!.trait, support };
    });
}
