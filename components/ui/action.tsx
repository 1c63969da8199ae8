"use client";
import { useState, type ReactNode } from "react";
import { isApiError } from "@/lib/api/errors";
import { useRefresh } from "../view";
import { errorText } from "./error-text";
import { LogInAgain } from "./log-in-again";

/** Runs a change on the server, then draws the page again. `error` says why the last one failed, by the labels of `form`. */
export function useAction() {
  const refresh = useRefresh();
  const [state, setState] = useState<{ isBusy: boolean; error?: ReactNode }>({ isBusy: false });
  async function run(change: () => Promise<unknown>, form?: HTMLFormElement): Promise<void> {
    setState({ isBusy: true });
    try {
      await change();
      setState({ isBusy: false });
      refresh();
    } catch (error) {
      const status = isApiError(error) ? error.status : undefined;
      setState({
        isBusy: false,
        error: status === 401 ? <LogInAgain className="underline" /> : errorText(error, form),
      });
      // The page is behind what someone did elsewhere.
      if (status === 404 || status === 409) refresh();
    }
  }
  return { ...state, run };
}

export function ActionError({ error }: { error: ReactNode }) {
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
