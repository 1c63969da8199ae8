import type { Loop } from "@/lib/api/loops";
import { PAGES } from "@/lib/api/pages";
import { plainError } from "@/lib/core/error-text";
import { cut, plural } from "@/lib/core/text";
import { formatCompact, formatDuration } from "../format";
import { ClassBadge } from "../ui/badges";
import { Go } from "../ui/links";
import { Dotted } from "../ui/text";
import { Time } from "../ui/time";
import { EndingBadge } from "./ending";

export function LoopList({ loops }: { loops: Loop[] }) {
  return (
    <ul className="divide-y">
      {loops.map((loop) => (
        <li key={loop.id} className="row space-y-1 px-4 py-2.5">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <Go to={PAGES.loop(loop.id)} className="row-link font-medium wrap-anywhere">
              {loop.tool} failed in {plural(loop.turns, "turn")}
            </Go>
            <ClassBadge of={loop.class} />
            <EndingBadge loop={loop} />
            <Dotted
              className="ml-auto"
              items={[
                loop.tokens !== null && `${formatCompact(loop.tokens)} tokens`,
                loop.durationMs !== null && formatDuration(loop.durationMs),
                <Time key="at" at={loop.startedAt} estimated={loop.durationMs === null} />,
              ]}
            />
          </div>
          {loop.message && <p className="text-muted truncate">{cut(plainError(loop.message), 300)}</p>}
        </li>
      ))}
    </ul>
  );
}
