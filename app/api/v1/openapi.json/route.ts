import { openApiDocument } from "@/lib/api/openapi";
import { OPERATIONS } from "@/lib/api/operations";
import { handle } from "@/lib/server/http/handle";
import manifest from "@/package.json";

export const GET = handle(OPERATIONS.openApi, async ({ app }) =>
  Response.json(openApiDocument({ url: app.url, version: manifest.version })),
);
