"use client";
import { useState } from "react";
import { api } from "../api";
import { ActionError, useAction } from "../ui/action";
import { Labelled, withValues } from "../ui/form";
import { useView } from "../view";

export function EraseProject() {
  const { project } = useView();
  const { isBusy, error, run } = useAction();
  const [typed, setTyped] = useState("");
  const erase = () => run(() => api.call("eraseProject", { id: project }).then(() => location.assign("/")));
  return (
    <form className="flex flex-wrap items-end gap-2" onSubmit={withValues(erase)}>
      <Labelled label="Type the project’s name to confirm">
        <input
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          autoComplete="off"
          className="field"
        />
      </Labelled>
      <button disabled={isBusy || typed !== project} className="button text-bad disabled:opacity-50">
        Erase the project
      </button>
      <ActionError error={error} />
    </form>
  );
}
