import { OPERATIONS } from "@/lib/api/operations";
import { handleList } from "@/lib/server/http/list";
import { listGroups } from "@/lib/store/queries/list-groups";

export const GET = handleList(OPERATIONS.listGroups, listGroups);
