import { group } from "d3-array";
import { Turns } from "@/components/calls/turns";
import { ExportMenu } from "@/components/filters/export-menu";
import { Go } from "@/components/ui/links";
import { Pager } from "@/components/ui/pager";
import { conversationCalls, cursorAround } from "@/lib/store/queries/conversation-calls";
import { positionOf } from "@/lib/store/queries/cursor";
import { found, projectPage, RANGE, SLICES } from "../../_view/project-page";

const CALLS_PER_PAGE = 200;

export default projectPage({
  title: "Conversation",
  filters: ["cursor"],
  async draw({ db, filter, params: { around }, id }) {
    const { project } = filter;
    const cursor = around
      ? await cursorAround(db, project, id, { id: around, before: CALLS_PER_PAGE / 2 })
      : filter.cursor;
    const { calls, next } = await conversationCalls(db, project, id, {
      after: positionOf(cursor),
      limit: CALLS_PER_PAGE,
    });
    found(calls[0]);
    const turns = group(calls, ({ call }) => call.turn ?? call);
    return {
      title: `Conversation ${id}`,
      parent: { label: "Calls", path: "/calls" },
      content: (
        <>
          <div className="flex gap-2">
            <Go
              to="/failures"
              params={{
                conversation: id,
                ...Object.fromEntries([...RANGE, ...SLICES].map((name) => [name, null])),
              }}
              className="button"
            >
              Only its failures
            </Go>
            <ExportMenu list="listCalls" query={{ project, conversation: id }} />
          </div>
          <Turns turns={[...turns.values()]} current={around} />
          <Pager cursor={cursor} next={next} />
        </>
      ),
    };
  },
});
