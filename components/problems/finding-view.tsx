import type { ReactNode } from "react";
import { findingBrief, replaySentence } from "@/lib/api/briefs";
import type { FindingDetail, InputPair } from "@/lib/api/findings";
import { plainError } from "@/lib/core/error-text";
import { cut, plural } from "@/lib/core/text";
import { Badge } from "../ui/badges";
import { CopyButton } from "../ui/copy-button";
import { Diff } from "../ui/diff";
import { JsonView } from "../ui/json-view";
import { CallLink } from "../ui/links";
import { Columns, Panel, Part } from "../ui/panel";
import { Facts, Sentence } from "../ui/text";
import { Time } from "../ui/time";
import { ProblemHeader } from "./problem-header";
import { Tallies } from "./tallies";
import { Verdict } from "./verdict";

export function FindingView({ detail, chart }: { detail: FindingDetail; chart: ReactNode }) {
  const { finding, values, sampled, pairs, changes } = detail;
  return (
    <>
      <ProblemHeader kind="finding" problem={finding} brief={findingBrief(detail)} />
      <Fix {...detail} />
      <Columns>
        <Panel title="Values sent" hint={`In the latest ${plural(sampled, "failure")}.`}>
          <Tallies
            total={sampled}
            rows={values.map(({ text, count }) => ({
              count,
              label: <code className="text-xs">{cut(text, 200)}</code>,
            }))}
          />
        </Panel>
        <Panel title="Over time">
          {chart}
          {changes.map(({ version, at, comparison }) => (
            <p key={version}>
              Definition changed <Time at={at} />: <Verdict comparison={comparison} />
            </p>
          ))}
        </Panel>
      </Columns>
      <Panel
        title="Failed and working inputs"
        hint="A retry that worked may have done something other than was meant. It is evidence, not truth."
      >
        {pairs.map((pair) => (
          <Pair key={pair.failed.id} pair={pair} path={finding.path} />
        ))}
      </Panel>
    </>
  );
}

function Fix({ finding, definition, patched, replay }: FindingDetail) {
  const { evidence } = finding;
  const copies = patched && (
    <>
      <CopyButton text={JSON.stringify(patched, null, 2)}>Copy the patched definition</CopyButton>
      <CopyButton text={JSON.stringify(finding.patch, null, 2)}>Copy the JSON Patch</CopyButton>
    </>
  );
  return (
    <Panel title="What to change" actions={copies}>
      <p className="text-sm wrap-anywhere">
        <Sentence>{finding.suggestion}</Sentence>
      </p>
      {patched && <Diff before={definition} after={patched} context={3} />}
      <Facts
        facts={{
          Evidence: (
            <>
              <Badge tone={evidence.strength === "moderate" ? "warn" : "good"}>{evidence.strength}</Badge>{" "}
              <Sentence>{evidence.explanation}</Sentence>
            </>
          ),
          Replay: replay && replaySentence(replay),
          "Strict mode": finding.hasSchema && (
            <Sentence>{`\`strict: true\` would ${finding.strictPrevents ? "" : "not "}have prevented this.`}</Sentence>
          ),
          Schema: !finding.hasSchema && (
            <Sentence>
              This finding does not rest on one. If none is recorded, add definitions with `toolfault import
              --tools FILE`: a patch needs one.
            </Sentence>
          ),
        }}
      />
    </Panel>
  );
}

function Pair({ pair: { failed, worked, pointer, isRetry }, path }: { pair: InputPair; path: string }) {
  const link = (id: string, text: string) => (
    <CallLink id={id} className="link">
      {text}
    </CallLink>
  );
  return (
    <div className="grid gap-3 border-t pt-3 md:grid-cols-2">
      <Part title={link(failed.id, "Failed")}>
        <JsonView value={failed.input} marked={[pointer]} />
        {failed.message && (
          <p className="text-muted line-clamp-3 text-xs wrap-anywhere">
            {cut(plainError(failed.message), 600)}
          </p>
        )}
      </Part>
      {worked && (
        <Part title={link(worked.id, isRetry ? "The retry that worked" : "Another call that worked")}>
          <JsonView value={worked.input} marked={[pointer, path]} tone="good" />
        </Part>
      )}
    </div>
  );
}
