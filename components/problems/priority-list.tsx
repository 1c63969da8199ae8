import type { Narrowing } from "@/lib/api/pages";
import type { LoopingTool, Priority } from "@/lib/api/priorities";
import { plural } from "@/lib/core/text";
import { formatCompact } from "../format";
import { Badge } from "../ui/badges";
import { Go } from "../ui/links";
import { Dotted } from "../ui/text";
import { ProblemRow, Reach } from "./problem-list";

export function PriorityList({ priorities, narrowing }: { priorities: Priority[]; narrowing: Narrowing }) {
  return (
    <ol className="divide-y">
      {priorities.map((each) =>
        "loops" in each ? (
          <LoopingRow key={`loops ${each.tool}`} {...each} narrowing={narrowing} />
        ) : (
          <ProblemRow key={each.id} problem={each} />
        ),
      )}
    </ol>
  );
}

function LoopingRow({
  tool,
  loops,
  conversations,
  turns,
  tokens,
  narrowing,
}: LoopingTool & { narrowing: Narrowing }) {
  return (
    <li className="row flex items-center gap-4 px-4 py-2.5">
      <div className="min-w-0 flex-1 space-y-1">
        <Go to="/loops" params={{ ...narrowing, tool }} className="row-link block wrap-anywhere">
          <span className="font-semibold">{tool}: </span>The model got stuck retrying it{" "}
          {loops === 1 ? "once" : plural(loops, "time")}.
        </Go>
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <Badge tone="warn">retry loop</Badge>
          <Dotted items={[plural(turns, "failing turn"), tokens > 0 && `${formatCompact(tokens)} tokens`]} />
        </div>
      </div>
      <Reach conversations={conversations} />
    </li>
  );
}
