import { BasisTabs } from "@/components/filters/basis-tabs";
import { ExportMenu } from "@/components/filters/export-menu";
import { NoMatches } from "@/components/filters/no-matches";
import { ToolTable } from "@/components/tools/tool-table";
import { timelineOf } from "@/lib/store/queries/timeline";
import { toolRows } from "@/lib/pipeline/views/tool-rows";
import { Filters } from "../_view/filters";
import { projectPage, RANGE, SLICES } from "../_view/project-page";

export default projectPage({
  title: "Tools",
  filters: [...RANGE, ...SLICES, "q"],
  needsData: true,
  async draw(view) {
    const { db, basis } = view;
    const { q = "", ...scope } = view.filter;
    const all = await toolRows(db, scope, await timelineOf(db, scope, view), basis);
    const tools = all.filter(({ name }) => name.toLowerCase().includes(q.toLowerCase()));
    return {
      content: (
        <>
          <Filters view={view} names={SLICES} searchLabel="Find a tool">
            <BasisTabs basis={basis} />
            <ExportMenu list="listTools" query={{ ...view.query, q: undefined }} />
          </Filters>
          <div className="card">
            {tools.length > 0 ? (
              <ToolTable tools={tools} basis={basis} />
            ) : (
              <NoMatches none="No tools yet." />
            )}
          </div>
        </>
      ),
    };
  },
});
