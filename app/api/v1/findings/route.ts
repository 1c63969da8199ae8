import { OPERATIONS } from "@/lib/api/operations";
import { handleList } from "@/lib/server/http/list";
import { listFindings } from "@/lib/store/queries/list-findings";

export const GET = handleList(OPERATIONS.listFindings, listFindings);
