import { OPERATIONS } from "@/lib/api/operations";
import { handleList } from "@/lib/server/http/list";
import { listLoops } from "@/lib/pipeline/views/list-loops";

export const GET = handleList(OPERATIONS.listLoops, listLoops);
