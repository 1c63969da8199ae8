import { INTAKE } from "@/lib/server/intake";

export const GET = INTAKE["GET /api/health"];
