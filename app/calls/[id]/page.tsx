import { CallView } from "@/components/calls/call-view";
import { callDetail } from "@/lib/store/queries/call-detail";
import { found, projectPage } from "../../_view/project-page";

export default projectPage({
  title: "Call",
  filters: [],
  async draw({ db, filter, id }) {
    const detail = found(await callDetail(db, filter.project, id));
    return {
      title: `Call of ${detail.call.tool}`,
      parent: { label: "Calls", path: "/calls" },
      content: (
        <div className="card max-w-4xl p-4">
          <CallView detail={detail} />
        </div>
      ),
    };
  },
});
