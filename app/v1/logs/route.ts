import { INTAKE } from "@/lib/server/intake";

export const POST = INTAKE["POST /v1/logs"];
