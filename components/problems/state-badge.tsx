import type { ProblemState } from "@/lib/api/filters";
import { Badge, type Tone } from "../ui/badges";

const TONES: Record<ProblemState, Tone | undefined> = {
  open: undefined,
  reopened: "bad",
  resolved: "good",
  muted: "plain",
};

export function StateBadge({ state }: { state: ProblemState }) {
  return TONES[state] && <Badge tone={TONES[state]}>{state}</Badge>;
}
