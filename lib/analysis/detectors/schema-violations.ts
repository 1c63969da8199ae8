// Reports each mistake that a validator sees: ours against the recorded schema, or else the one that wrote the error.
// One failure is enough. They are matched as each is classified, so no matcher is needed.
import { advise } from "../advice/advise";
import { caseOf } from "../advice/case";
import type { Detector } from "../detector";
import { findViolations } from "../violations";

export const schemaViolations: Detector = {
  name: "schema-violations",
  detect: ({ tool, findings }) =>
    findings.flatMap(({ cause, path, failures }) => {
      const [latest] = failures;
      const violation =
        latest && findViolations(latest).find((seen) => seen.cause === cause && seen.path === path);
      if (!violation) return [];
      const advice = advise(caseOf(tool, violation.cause, path, failures));
      return { cause, path, version: latest.definition?.version, ...advice };
    }),
};
