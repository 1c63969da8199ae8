import { countChart } from "@/components/charts/series";
import { TimeChart } from "@/components/charts/time-chart";
import { ExportMenu } from "@/components/filters/export-menu";
import { NoMatches } from "@/components/filters/no-matches";
import { LoopList } from "@/components/loops/loop-list";
import { Pager } from "@/components/ui/pager";
import { Columns, Panel } from "@/components/ui/panel";
import { activity } from "@/lib/store/queries/activity";
import { listLoops } from "@/lib/store/queries/list-loops";
import { timelineOf } from "@/lib/store/queries/timeline";
import { Filters } from "../_view/filters";
import { projectPage, RANGE, SLICES } from "../_view/project-page";

const NAMES = ["tool", ...SLICES] as const;

export default projectPage({
  title: "Retry loops",
  filters: [...RANGE, ...NAMES, "cursor"],
  needsData: true,
  async draw(view) {
    const { db, filter, now } = view;
    const [{ series }, { loops, next }] = await Promise.all([
      activity(db, filter, await timelineOf(db, filter, view)),
      listLoops(db, filter, now),
    ]);
    return {
      content: (
        <>
          <Filters view={view} names={NAMES}>
            <ExportMenu list="listLoops" query={view.query} />
          </Filters>
          <Columns>
            <Panel
              title="Loops"
              hint="One tool failing in three or more turns of a conversation, with no success between."
            >
              <TimeChart title="Loops" none="No loops in this range." {...countChart(series, "loops")} />
            </Panel>
            <Panel title="Retries" hint="Each retry by the model costs a turn. Silent ones cost only time.">
              <TimeChart
                title="Retries"
                none="No retries in this range."
                {...countChart(series, "retries", "silentRetries")}
              />
            </Panel>
          </Columns>
          <div className="card">
            {loops.length > 0 ? (
              <LoopList loops={loops} />
            ) : (
              <NoMatches none="No conversation has been stuck on a tool." />
            )}
            <Pager cursor={filter.cursor} next={next} />
          </div>
        </>
      ),
    };
  },
});
