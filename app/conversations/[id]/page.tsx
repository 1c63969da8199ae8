import { group } from "d3-array";
import { Turns } from "@/components/calls/turns";
import { ExportMenu } from "@/components/filters/export-menu";
import { Go } from "@/components/ui/links";
import { Pager } from "@/components/ui/pager";
import { conversationCalls } from "@/lib/store/queries/conversation-calls";
import { positionOf } from "@/lib/store/queries/cursor";
import { found, projectPage } from "../../_view/project-page";

const CALLS_A_PAGE = 200;

export default projectPage({
  title: "Conversation",
  filters: ["cursor"],
  async draw({ db, filter: { project, cursor }, id }) {
    const { calls, next } = await conversationCalls(db, project, id, {
      after: positionOf(cursor),
      limit: CALLS_A_PAGE,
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
              params={{ conversation: id, from: undefined, to: undefined }}
              className="button"
            >
              Only its failures
            </Go>
            <ExportMenu list="listCalls" query={{ project, conversation: id }} />
          </div>
          <Turns turns={[...turns.values()]} />
          <Pager cursor={cursor} next={next} />
        </>
      ),
    };
  },
});
