import { ingestRoutes } from "@/lib/server/ingest-routes";

export const POST = ingestRoutes["POST /api/v1/events"];
