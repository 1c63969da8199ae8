import { OPERATIONS } from "@/lib/api/operations";
import { handleList } from "@/lib/server/http/list";
import { listTools } from "@/lib/store/queries/list-tools";

export const GET = handleList(OPERATIONS.listTools, async (db, filter) => ({
  tools: await listTools(db, filter),
}));
