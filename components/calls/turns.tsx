import clsx from "clsx";
import type { ReactNode } from "react";
import type { ClassifiedCall } from "@/lib/api/calls";
import { plainError } from "@/lib/core/error-text";
import { cut } from "@/lib/core/text";
import { tokensOfTurn } from "@/lib/core/tokens";
import { formatCount, previewOf } from "../format";
import { Diff } from "../ui/diff";
import { JsonView } from "../ui/json-view";
import { CallLink } from "../ui/links";
import { ScrollHere } from "../ui/scroll-here";
import { Dotted } from "../ui/text";
import { Time } from "../ui/time";
import { closestAttempt, describeRepeat } from "./attempts";
import { CallBadges } from "./call-badges";

interface Props {
  turns: ClassifiedCall[][];
  areAttempts?: boolean;
  /** The id of a call to mark and scroll to. */
  current?: string;
}

/** A timeline of turns, with the calls of one turn side by side. Attempts at one thing show what each changed. */
export function Turns({ turns, areAttempts, current }: Props) {
  return (
    <ol className="ml-1.5 space-y-4 border-l pl-4">
      {turns.map((calls, index) => {
        const first = calls[0]?.call;
        const tokens = tokensOfTurn(calls.map(({ call }) => call.usage));
        return (
          <li key={first?.id ?? index} className="relative space-y-1.5">
            <span
              className={`absolute top-1 -left-[1.3rem] size-2.25 rounded-full ${calls.some(({ call }) => call.class) ? "bg-bad" : "bg-good"}`}
            />
            <Dotted
              items={[
                first && (
                  <Time key="at" at={first.at} pattern="d MMM, HH:mm:ss" estimated={first.atEstimated} />
                ),
                calls.length > 1 && `${calls.length} calls in parallel`,
                tokens !== null && `${formatCount(tokens)} tokens`,
                first?.model,
              ]}
            />
            <div className="grid grid-cols-[repeat(auto-fit,minmax(min(18rem,100%),1fr))] gap-2">
              {calls.map((classified) => (
                <CallCard
                  key={classified.call.id}
                  classified={classified}
                  isCurrent={classified.call.id === current}
                >
                  {areAttempts ? (
                    <Attempt classified={classified} previousTurn={turns[index - 1] ?? []} />
                  ) : (
                    <p className="text-muted truncate font-mono text-xs">
                      {cut(previewOf(classified.call.input), 300)}
                    </p>
                  )}
                </CallCard>
              ))}
            </div>
          </li>
        );
      })}
    </ol>
  );
}

function CallCard({
  classified,
  isCurrent,
  children,
}: {
  classified: ClassifiedCall;
  isCurrent: boolean;
  children: ReactNode;
}) {
  const { call } = classified;
  return (
    <div
      aria-current={isCurrent || undefined}
      className={clsx("card row space-y-1.5 px-3 py-2", isCurrent && "ring-accent ring-2")}
    >
      {isCurrent && <ScrollHere />}
      <div className="flex flex-wrap items-center gap-2">
        <CallLink id={call.id} className="row-link max-w-full truncate font-medium">
          {call.tool}
        </CallLink>
        <CallBadges {...classified} />
      </div>
      {children}
      {call.message && <p className="line-clamp-3 wrap-anywhere">{cut(plainError(call.message), 600)}</p>}
    </div>
  );
}

function Attempt({
  classified: { call, violations },
  previousTurn,
}: {
  classified: ClassifiedCall;
  previousTurn: ClassifiedCall[];
}) {
  const before = closestAttempt(
    call,
    previousTurn.map((earlier) => earlier.call),
  );
  const repeat = before && describeRepeat(before, call);
  if (repeat) return <p className="text-muted text-xs">{repeat}</p>;
  const earlier = before?.input;
  const isComparable = earlier !== undefined && call.input !== undefined;
  // Positioned, so that it lies over the card's link and its text can be selected.
  return (
    <div className="relative">
      {isComparable ? (
        <Diff before={earlier} after={call.input} context={1} />
      ) : (
        <JsonView value={call.input} marked={violations.map(({ pointer }) => pointer)} />
      )}
    </div>
  );
}
