"use client";
import { useState } from "react";
import { useRefresh } from "../view";

/** Runs a change on the server, then draws the page again. `error` says why the last one failed. */
export function useAction() {
  const refresh = useRefresh();
  const [state, setState] = useState<{ isBusy: boolean; error?: string }>({ isBusy: false });
  async function run(change: () => Promise<unknown>): Promise<void> {
    setState({ isBusy: true });
    try {
      await change();
      setState({ isBusy: false });
      refresh();
    } catch (error) {
      setState({ isBusy: false, error: (error as Error).message });
    }
  }
  return { ...state, run };
}

export function ActionError({ error }: { error: string | undefined }) {
  if (!error) return null;
  return (
    <p role="alert" className="text-bad text-xs wrap-anywhere">
      {error}
    </p>
  );
}

interface ButtonProps {
  action(): Promise<unknown>;
  /** Asked first, for what cannot be undone. */
  question?: string;
  isPrimary?: boolean;
  children: string;
}

export function ActionButton({ action, question, isPrimary, children }: ButtonProps) {
  const { isBusy, error, run } = useAction();
  return (
    <>
      {/* Not `disabled`, which would drop the keyboard's focus. */}
      <button
        aria-disabled={isBusy}
        className={isPrimary ? "button button-primary" : "button"}
        onClick={() => !isBusy && (!question || confirm(question)) && run(action)}
      >
        {children}
      </button>
      <ActionError error={error} />
    </>
  );
}
