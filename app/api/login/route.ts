import { OPERATIONS } from "@/lib/api/operations";
import { DONE } from "@/lib/api/operation";
import { handle } from "@/lib/server/http/handle";

const withCookie = (cookie: string): Response => Response.json(DONE, { headers: { "set-cookie": cookie } });

export const POST = handle(OPERATIONS.logIn, ({ app, request, body }) =>
  app.access.logIn(request.headers, body.token).then(withCookie),
);

export const DELETE = handle(OPERATIONS.logOut, ({ app, request }) =>
  app.access.logOut(request.headers).then(withCookie),
);
