import { ApiError, parseOrRefuse } from "../../api/errors";
import { parseFilter, type Filter } from "../../api/filters";
import type { AnswerOf, BodyOf, Operation } from "../../api/operation";
import { isObject } from "../../core/json";
import { wellFormed } from "../../core/text";
import { checkProject, type Caller } from "../access/access";
import { currentApp, type App } from "../app";
import { parseJsonBody, readBody } from "./body";
import { errorResponse } from "./errors";

/** A request that was parsed and let in. */
export interface Call<Body = undefined> {
  app: App;
  request: Request;
  caller: Caller;
  filter: Filter;
  /** The path's parameter. */
  id: string;
  body: Body;
  now: number;
}

export type RouteHandler = (
  request: Request,
  context: { params: Promise<{ id?: string }> },
) => Promise<Response>;

/** What a caller who has not logged in may send. */
const OPEN_BODY_BYTES = 4_096;

/** A route: it checks access, parses the filters and the body, calls `run`, and turns any error into `{error}`. */
export function handle<Op extends Operation>(
  operation: Op,
  run: (call: Call<BodyOf<Op>>) => Promise<AnswerOf<Op> | Response>,
): RouteHandler {
  return async (request, { params }) => {
    try {
      const app = currentApp();
      const now = app.now();
      const caller = await app.access.admit(request.headers, operation.needs);
      const query = Object.fromEntries(new URL(request.url).searchParams);
      const filter = parseFilter(
        { ...(operation.filtered && query), project: query.project || caller.project },
        now,
      );
      checkProject(caller, filter.project);
      const id = wellFormed((await params)?.id ?? "");

      const answerTo = (body: unknown) =>
        run({ app, request, caller, filter, id, body: body as BodyOf<Op>, now });
      const { body: schema } = operation;
      const answer = !schema
        ? await answerTo(undefined)
        : await app.admission.run(async (charge) => {
            const limit = operation.needs === "nothing" ? OPEN_BODY_BYTES : undefined;
            const sent = parseJsonBody(await readBody(request, charge, limit));
            const body = parseOrRefuse(
              schema,
              isObject(sent) ? { ...sent, project: sent.project ?? filter.project } : sent,
            );
            if (isObject(body) && typeof body.project === "string") checkProject(caller, body.project);
            return answerTo(body);
          });
      return answer instanceof Response
        ? answer
        : Response.json(answer, { headers: { "cache-control": "no-store" } });
    } catch (error) {
      return errorResponse(error);
    }
  };
}

export function orNotFound<Found>(found: Found | undefined, what: string): Found {
  if (found === undefined) throw new ApiError(404, `This project has no ${what} with that id.`);
  return found;
}
