import type { ClassifiedCall } from "@/lib/api/calls";
import { plainError } from "@/lib/core/error-text";
import { cut } from "@/lib/core/text";
import { formatDuration, previewOf } from "../format";
import { CallLink } from "../ui/links";
import { Time } from "../ui/time";
import { CallBadges } from "./call-badges";

export function CallList({ calls }: { calls: ClassifiedCall[] }) {
  return (
    <ul className="divide-y">
      {calls.map((classified) => (
        <CallRow key={classified.call.id} classified={classified} />
      ))}
    </ul>
  );
}

function CallRow({ classified }: { classified: ClassifiedCall }) {
  const { call } = classified;
  return (
    <li className="row space-y-1 px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <CallLink id={call.id} className="row-link max-w-full truncate font-medium">
          {call.tool}
        </CallLink>
        <CallBadges {...classified} />
        <span className="text-muted ml-auto flex gap-3 text-xs tabular-nums">
          {call.durationMs !== undefined && <span>{formatDuration(call.durationMs)}</span>}
          <Time at={call.at} estimated={call.atEstimated} />
        </span>
      </div>
      {call.message && <p className="line-clamp-2 wrap-anywhere">{cut(plainError(call.message), 400)}</p>}
      {call.input !== undefined && (
        <p className="text-muted truncate font-mono text-xs">{cut(previewOf(call.input), 300)}</p>
      )}
    </li>
  );
}
