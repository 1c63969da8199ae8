import { otlpRoute } from "@/lib/server/otlp/receive";

export const POST = otlpRoute("Logs");
