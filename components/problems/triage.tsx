"use client";
import type { Problem, TriageState } from "@/lib/api/problems";
import { FAILURE_CLASSES, type FailureClass } from "@/lib/core/classes";
import { api } from "../api";
import { ActionButton, ActionError, useAction } from "../ui/action";
import { Labelled, Select, withValues } from "../ui/form";
import { useView } from "../view";

export function Triage({
  kind,
  problem: { id, state },
}: {
  kind: "finding" | "group";
  problem: Pick<Problem, "id" | "state">;
}) {
  const { project } = useView();
  const choices: [TriageState, string][] =
    state === "resolved" || state === "muted"
      ? [["open", state === "muted" ? "Unmute" : "Reopen"]]
      : [
          ["resolved", "Resolve"],
          ["muted", "Mute"],
        ];
  const operation = kind === "finding" ? "triageFinding" : "triageGroup";
  return choices.map(([next, label], index) => (
    <ActionButton
      key={index}
      isPrimary={next === "resolved"}
      action={() => api.call(operation, { id, body: { project, state: next } })}
    >
      {label}
    </ActionButton>
  ));
}

export function ClassCorrection({ id, correction }: { id: string; correction: FailureClass | undefined }) {
  const { project } = useView();
  const { isBusy, error, run } = useAction();
  const correct = (name: string | undefined) =>
    run(() =>
      api.call("correctGroup", {
        id,
        body: { project, class: FAILURE_CLASSES.find((each) => each === name) ?? null },
      }),
    );
  return (
    <form className="flex flex-wrap items-end gap-2" onSubmit={withValues((values) => correct(values.class))}>
      <Labelled label="Class">
        <Select
          key={correction}
          name="class"
          defaultValue={correction ?? ""}
          choices={[["", "As the rules say"], ...FAILURE_CLASSES]}
        />
      </Labelled>
      <button disabled={isBusy} className="button">
        Correct the class
      </button>
      <ActionError error={error} />
    </form>
  );
}
