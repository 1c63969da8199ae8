import { CallList } from "@/components/calls/call-list";
import { ExportMenu } from "@/components/filters/export-menu";
import { CHIP_NAMES } from "@/components/filters/names";
import { NoMatches } from "@/components/filters/no-matches";
import { Pager, Total } from "@/components/ui/pager";
import { countCalls, listCalls } from "@/lib/store/queries/list-calls";
import { Filters } from "./filters";
import { projectPage, RANGE } from "./project-page";
import { totalOf } from "./total";

/** The list of calls, or of failures alone. */
export function callsPage({ title, none, failed }: { title: string; none: string; failed?: true }) {
  const names = CHIP_NAMES.filter((name) => !failed || name !== "failed");
  return projectPage({
    title,
    filters: [...RANGE, ...names, "cursor"],
    needsData: true,
    async draw(view) {
      const only = failed && { failed };
      const filter = { ...view.filter, ...only };
      const { calls, next } = await listCalls(view.db, filter);
      const total = await totalOf(filter, { rows: calls, next }, () => countCalls(view.db, filter));
      return {
        content: (
          <>
            <Filters view={view} names={names} searchLabel="Search messages, inputs and ids">
              <ExportMenu list="listCalls" query={{ ...view.query, ...only }} />
            </Filters>
            <div className="card">
              <Total count={total} noun={failed ? "failure" : "call"} />
              {calls.length > 0 ? <CallList calls={calls} /> : <NoMatches none={none} />}
              <Pager cursor={view.filter.cursor} next={next} />
            </div>
          </>
        ),
      };
    },
  });
}
