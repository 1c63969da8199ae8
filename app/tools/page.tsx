import { BasisTabs } from "@/components/filters/basis-tabs";
import { ExportMenu } from "@/components/filters/export-menu";
import { NoMatches } from "@/components/filters/no-matches";
import { ToolTable } from "@/components/tools/tool-table";
import { Total } from "@/components/ui/pager";
import { narrowingOf } from "@/lib/api/pages";
import { timelineOf } from "@/lib/store/queries/timeline";
import { toolRows } from "@/lib/pipeline/views/tool-rows";
import { Filters } from "../_view/filters";
import { projectPage, RANGE, SLICES } from "../_view/project-page";

const NAMES = ["class", "blame", ...SLICES] as const;

export default projectPage({
  title: "Tools",
  filters: [...RANGE, ...NAMES, "q"],
  needsData: true,
  async draw(view) {
    const { db, filter, basis } = view;
    const tools = await toolRows(db, filter, await timelineOf(db, filter, view), basis);
    return {
      content: (
        <>
          <Filters view={view} names={NAMES} searchLabel="Find a tool">
            <BasisTabs basis={basis} />
            <ExportMenu list="listTools" query={view.query} />
          </Filters>
          <div className="card">
            <Total count={tools.length} noun="tool" />
            {tools.length > 0 ? (
              <ToolTable tools={tools} basis={basis} narrowing={narrowingOf(filter)} />
            ) : (
              <NoMatches none="No tools yet." />
            )}
          </div>
        </>
      ),
    };
  },
});
