import { ingestRoutes } from "@/lib/server/ingest-routes";

export const POST = ingestRoutes["POST /v1/traces"];
