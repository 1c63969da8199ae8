import { existsSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { createRequestListener } from "@remix-run/node-fetch-server";
import { errorResponse } from "./http/errors";
import { INTAKE } from "./intake";
import { PACKAGE_ROOT } from "./package-root";

/** Hands a request to the intake, or else to Next.js, which loads when it is first asked for. */
export function createRouter(): RequestListener {
  if (!existsSync(join(PACKAGE_ROOT, ".next/BUILD_ID")))
    throw new Error("The dashboard is not built. Run `npm run build`.");
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
  const intake = new Map(
    Object.entries(INTAKE).map(([route, answer]) => [
      route,
      createRequestListener((request) => answer(request, { params: Promise.resolve({}) })),
    ]),
  );
  let dashboard: Promise<RequestListener> | undefined;
  return (request, response) => {
    const answer = intake.get(`${request.method} ${request.url?.split("?")[0]}`);
    if (!answer)
      return void (dashboard ??= loadDashboard().catch(refuseAll)).then((show) => show(request, response));
    // Some senders read a refusal only after they have sent the whole body, so the rest of it is thrown away.
    response.once("finish", () => request.removeAllListeners("data").resume());
    answer(request, response);
  };
}

async function loadDashboard(): Promise<RequestListener> {
  const { default: next } = await import("next");
  const dashboard = next({ dev: false, dir: PACKAGE_ROOT });
  await dashboard.prepare();
  const handle = dashboard.getRequestHandler();
  return (request, response) => void handle(request, response);
}

const refuseAll = (error: unknown): RequestListener => createRequestListener(() => errorResponse(error));
