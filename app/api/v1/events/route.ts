import { INTAKE } from "@/lib/server/intake";

export const POST = INTAKE["POST /api/v1/events"];
