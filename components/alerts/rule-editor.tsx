"use client";
import { Fragment, useState } from "react";
import {
  RULE_KINDS,
  type AlertRule,
  type Destination,
  type RuleKind,
  type RuleRequest,
} from "@/lib/api/alerts";
import { api } from "../api";
import { Labelled, Select } from "../ui/form";
import { useView } from "../view";
import { Editor } from "../ui/editor";
import { RULE_LABELS } from "./wording";

interface Props {
  /** Absent for a new rule. */
  rule?: AlertRule;
  destinations: Destination[];
}

const isShare = (kind: string | undefined): boolean => kind === "failure_rate" || kind === "silent_retries";

export function RuleEditor({ rule, destinations }: Props) {
  const { project } = useView();

  function save(values: Record<string, string>, form: HTMLFormElement) {
    const kind = rule?.kind ?? values.kind;
    const number = (name: string, unit = 1) => (values[name] ? Number(values[name]) / unit : undefined);
    const chosen = new FormData(form).getAll("destinations");
    const body = {
      project,
      kind,
      name: values.name || RULE_LABELS[kind as RuleKind],
      toolPattern: values.toolPattern || undefined,
      windowMinutes: number("windowMinutes"),
      threshold: number("threshold", isShare(kind) ? 100 : 1),
      minCalls: number("minCalls"),
      destinations: values.sendTo === "some" ? chosen : null,
      enabled: rule?.enabled,
    } as RuleRequest;
    return rule
      ? api.call("updateAlertRule", { id: rule.id, body: { ...body, ifRevision: rule.revision } })
      : api.call("createAlertRule", { body });
  }

  return (
    <Editor opener={rule ? "Edit" : "Add a rule"} title={rule ? "Edit the rule" : "Add a rule"} save={save}>
      {/* If the rule was changed elsewhere, the fields show it as it is now. */}
      <Fragment key={rule?.revision}>
        <Condition rule={rule} />
        <Recipients rule={rule} destinations={destinations} />
      </Fragment>
    </Editor>
  );
}

function Condition({ rule }: Pick<Props, "rule">) {
  const [kind, setKind] = useState<RuleKind>(rule?.kind ?? "failure_rate");
  return (
    <>
      {!rule && (
        <Labelled label="Kind">
          <Select
            name="kind"
            value={kind}
            onChange={(event) => setKind(event.target.value as RuleKind)}
            choices={RULE_KINDS.map((each) => [each, RULE_LABELS[each]])}
          />
        </Labelled>
      )}
      <Labelled label="Name">
        <input name="name" defaultValue={rule?.name} placeholder={RULE_LABELS[kind]} className="field" />
      </Labelled>
      <Labelled label="Tools" hint="A name, in which * stands for any text.">
        <input name="toolPattern" defaultValue={rule?.toolPattern ?? "*"} className="field" />
      </Labelled>
      <div className="grid grid-cols-2 gap-3">
        {isShare(kind) && (
          <>
            <NumberField
              label="Percent of calls"
              name="threshold"
              step="any"
              max={100}
              data-error="“Percent of calls” must be above 0 and at most 100."
              value={Number((100 * (rule?.threshold ?? 0.2)).toPrecision(10))}
            />
            <NumberField label="Fewest calls" name="minCalls" value={rule?.minCalls ?? 20} />
          </>
        )}
        {kind === "long_loop" && (
          <NumberField label="Failing turns" name="threshold" value={rule?.threshold ?? 5} />
        )}
        {kind !== "retry_spike" && (
          <NumberField label="Window, in minutes" name="windowMinutes" value={rule?.windowMinutes ?? 15} />
        )}
      </div>
    </>
  );
}

function NumberField({
  label,
  value,
  ...input
}: {
  label: string;
  name: string;
  value: number;
  step?: string;
  max?: number;
  /** Said in place of the API's rule, where the API has another unit. */
  "data-error"?: string;
}) {
  return (
    <Labelled label={label}>
      <input type="number" required min={0} defaultValue={value} className="field" {...input} />
    </Labelled>
  );
}

function Recipients({ rule, destinations }: Props) {
  const [sendTo, setSendTo] = useState(rule?.destinations ? "some" : "all");
  return (
    <>
      <Labelled label="Send to">
        <Select
          name="sendTo"
          value={sendTo}
          onChange={(event) => setSendTo(event.target.value)}
          choices={[
            ["all", "Every destination"],
            ["some", "Only those ticked"],
          ]}
        />
      </Labelled>
      {sendTo === "some" &&
        destinations.map(({ id, name }) => (
          <label key={id} className="flex items-center gap-2 py-1 wrap-anywhere">
            <input
              type="checkbox"
              name="destinations"
              data-error="One of the ticked destinations has been deleted. Untick it, or reload the page."
              value={id}
              defaultChecked={rule?.destinations?.includes(id)}
            />
            {name}
          </label>
        ))}
    </>
  );
}
