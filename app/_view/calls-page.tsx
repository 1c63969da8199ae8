import { CallList } from "@/components/calls/call-list";
import { ExportMenu } from "@/components/filters/export-menu";
import { CHIP_NAMES } from "@/components/filters/names";
import { NoMatches } from "@/components/filters/no-matches";
import { Pager } from "@/components/ui/pager";
import { listCalls } from "@/lib/store/queries/list-calls";
import { Filters } from "./filters";
import { projectPage, RANGE } from "./project-page";

/** The list of calls, or of failures alone. */
export function callsPage({ title, none, failed }: { title: string; none: string; failed?: true }) {
  const names = CHIP_NAMES.filter((name) => !failed || name !== "failed");
  return projectPage({
    title,
    filters: [...RANGE, ...names, "cursor"],
    needsData: true,
    async draw(view) {
      const only = failed && { failed };
      const { calls, next } = await listCalls(view.db, { ...view.filter, ...only });
      return {
        content: (
          <>
            <Filters view={view} names={names} searchLabel="Search messages and inputs">
              <ExportMenu list="listCalls" query={{ ...view.query, ...only }} />
            </Filters>
            <div className="card">
              {calls.length > 0 ? <CallList calls={calls} /> : <NoMatches none={none} />}
              <Pager cursor={view.filter.cursor} next={next} />
            </div>
          </>
        ),
      };
    },
  });
}
