import { Turns } from "@/components/calls/turns";
import { formatCount, formatDuration } from "@/components/format";
import { meaningOfEnding } from "@/components/loops/ending";
import { Notice } from "@/components/ui/badges";
import { Figures } from "@/components/ui/figures";
import { Go } from "@/components/ui/links";
import { PAGES } from "@/lib/api/pages";
import { plural } from "@/lib/core/text";
import { loopDetail } from "@/lib/pipeline/views/loop-detail";
import { found, projectPage } from "../../_view/project-page";

export default projectPage({
  title: "Retry loop",
  filters: [],
  async draw({ db, filter, id, now }) {
    const { loop, attempts, isCut } = found(await loopDetail(db, filter.project, id, now));
    return {
      title: `${loop.tool} failed in ${plural(loop.turns, "turn")}`,
      parent: { label: "Retry loops", path: "/loops" },
      content: (
        <>
          <Figures
            figures={[
              {
                label: "Failing turns",
                value: formatCount(loop.turns),
                note: plural(loop.faults, "failed call"),
              },
              {
                label: "Tokens",
                value: loop.tokens === null ? "–" : formatCount(loop.tokens),
                note: loop.tokens === null ? "Not recorded" : "Of the failing turns",
              },
              {
                label: "Time",
                value: loop.durationMs === null ? "–" : formatDuration(loop.durationMs),
                note: loop.durationMs === null && "The log has no times",
              },
              {
                label: "Ending",
                value: <span className="capitalize">{loop.ending}</span>,
                note: meaningOfEnding(loop),
              },
            ]}
          />
          <div className="flex gap-2">
            <Go to={PAGES.conversation(loop.conversation)} params={{ around: loop.id }} className="button">
              The whole conversation
            </Go>
            <Go to={PAGES.tool(loop.tool)} className="button">
              The tool
            </Go>
          </div>
          <Turns turns={attempts.map(({ calls }) => calls)} areAttempts />
          {isCut && <Notice>The loop goes on. The conversation’s page has the rest.</Notice>}
        </>
      ),
    };
  },
});
