import clsx from "clsx";
import type { ReactNode } from "react";
import { blameOf, meaningOf, type FailureClass } from "@/lib/core/classes";
import { blameFill, Swatch } from "../charts/fills";

const TONES = {
  plain: "bg-soft text-muted",
  good: "bg-good/10 text-good",
  bad: "bg-bad/10 text-bad",
  warn: "bg-warn/10 text-warn",
  accent: "bg-accent/10 text-accent",
};
export type Tone = keyof typeof TONES;

const SHAPE =
  "inline-flex h-5 shrink-0 items-center gap-1.5 rounded px-1.5 align-middle text-xs font-medium whitespace-nowrap";

export function Badge({
  tone = "plain",
  title,
  children,
}: {
  tone?: Tone;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span title={title} className={clsx(SHAPE, TONES[tone])}>
      {children}
    </span>
  );
}

/** A failure's class, or that the call worked. */
export function ClassBadge({ of }: { of: FailureClass | undefined }) {
  if (!of) return <Badge tone="good">worked</Badge>;
  return (
    <span title={`${meaningOf(of)}. Blame: ${blameOf(of)}.`} className={clsx(SHAPE, "bg-soft text-ink")}>
      <Swatch fill={blameFill(blameOf(of))} />
      {of}
    </span>
  );
}

export function Notice({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return <div className={clsx("rounded-lg px-4 py-2.5 wrap-anywhere", TONES[tone])}>{children}</div>;
}
