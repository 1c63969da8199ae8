import type { ComponentProps, FormEvent, ReactNode } from "react";

export function Labelled({ label, hint, children }: { label: string; hint?: string; children: ReactNode }) {
  return (
    <label data-label={label} className="block min-w-0 space-y-1">
      <span className="text-muted block text-xs font-medium">{label}</span>
      {children}
      {hint && <span className="text-muted block text-xs">{hint}</span>}
    </label>
  );
}

type Choice = string | readonly [value: string, label: string];

export function Select({ choices, ...rest }: ComponentProps<"select"> & { choices: readonly Choice[] }) {
  return (
    <select className="field" {...rest}>
      {choices.map((choice) => {
        const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
        return (
          <option key={value} value={value}>
            {label}
          </option>
        );
      })}
    </select>
  );
}

/** A submit handler that is given the form's values. What was typed stays if they are refused. */
export function withValues(submit: (values: Record<string, string>, form: HTMLFormElement) => void) {
  return (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    submit(
      Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>,
      event.currentTarget,
    );
  };
}
