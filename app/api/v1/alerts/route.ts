import { OPERATIONS } from "@/lib/api/operations";
import { handleList } from "@/lib/server/http/list";
import { listAlerts } from "@/lib/store/alerts/alerts";

export const GET = handleList(OPERATIONS.listAlerts, listAlerts);
