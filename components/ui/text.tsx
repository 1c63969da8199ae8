import clsx from "clsx";
import type { ReactNode } from "react";

/** One of our sentences, whose code stands between backticks. */
export function Sentence({ children }: { children: string }) {
  return children.split("`").map((part, index) =>
    index % 2 ? (
      <code key={index} className="code">
        {part}
      </code>
    ) : (
      part
    ),
  );
}

/** Recorded text, which may be long. It takes focus so that the keyboard can scroll it. */
export function Verbatim({ className, children }: { className?: string; children: ReactNode }) {
  return (
    <pre tabIndex={0} className={clsx("block-of-code", className)}>
      {children}
    </pre>
  );
}

/** Short facts on one line, with dots between them. */
export function Dotted({ items, className }: { items: ReactNode[]; className?: string }) {
  return (
    <div
      className={clsx("text-muted flex min-w-0 flex-wrap items-center gap-x-1.5 gap-y-1 text-xs", className)}
    >
      {items.filter(Boolean).map((item, index) => (
        <span
          key={index}
          className="flex min-w-0 items-center gap-1.5 wrap-anywhere not-last:after:content-['·']"
        >
          {item}
        </span>
      ))}
    </div>
  );
}

/** Named values, one a line. A missing value leaves its line out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-1.5">
      {Object.entries(facts).map(([name, value]) =>
        value == null || value === false ? null : (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ),
      )}
    </dl>
  );
}
