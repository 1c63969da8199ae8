import { OPERATIONS } from "@/lib/api/operations";
import { withDefinitions } from "@/lib/pipeline/views/export-calls";
import { handleList } from "@/lib/server/http/list";
import { listCalls } from "@/lib/store/queries/list-calls";

export const GET = handleList(
  OPERATIONS.listCalls,
  async (db, filter) => {
    const page = await listCalls(db, filter);
    return { ...page, calls: page.calls.map(({ call }) => call) };
  },
  withDefinitions,
);
