import { OPERATIONS } from "@/lib/api/operations";
import { DONE } from "@/lib/api/operation";
import { handle } from "@/lib/server/http/handle";
import { ping } from "@/lib/store/queries/ping";

export const GET = handle(OPERATIONS.health, ({ app }) => ping(app.db).then(() => DONE));
