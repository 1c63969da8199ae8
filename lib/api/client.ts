import type { z } from "zod";
import { isObject, parseJson } from "../core/json";
import { ApiError } from "./errors";
import type { FilterParams } from "./filters";
import { toPathId, type AnswerOf, type ExportFormat, type Operation } from "./operation";
import { OPERATIONS, type Operations } from "./operations";
import { withQuery } from "./pages";

export interface Arguments<Op extends Operation> {
  id?: string;
  query?: FilterParams & { format?: ExportFormat };
  body?: Op extends { body: infer Body } ? Partial<z.input<Body>> : never;
  signal?: AbortSignal;
}

export interface Client {
  /** Throws an `ApiError`, whose status is 0 if no toolfault server answered. */
  call<Name extends keyof Operations>(
    name: Name,
    args?: Arguments<Operations[Name]>,
  ): Promise<AnswerOf<Operations[Name]>>;
  /** The same, with the body left to read, for exports. */
  open<Name extends keyof Operations>(name: Name, args?: Arguments<Operations[Name]>): Promise<Response>;
}

export function pathFor(
  name: keyof Operations,
  { id = "", query = {} }: Pick<Arguments<Operation>, "id" | "query">,
): string {
  return withQuery(
    OPERATIONS[name].path.replace("{id}", () => encodeURIComponent(toPathId(id))),
    query,
  );
}

/** `url` is empty in the dashboard, which calls its own origin. */
export function createClient({ url, key }: { url: string; key?: string }): Client {
  const noServer = (reason: string): ApiError =>
    new ApiError(0, `No toolfault server answers${url && ` at ${url}`} (${reason}).`);

  const open: Client["open"] = async (name, { body, signal, ...address } = {}) => {
    const response = await fetch(url.replace(/\/+$/, "") + pathFor(name, address), {
      method: OPERATIONS[name].method,
      headers: {
        ...(body && { "content-type": "application/json" }),
        ...(key && { authorization: `Bearer ${key}` }),
      },
      body: body && JSON.stringify(body),
      signal,
    }).catch((error: Error) => {
      throw noServer((error.cause instanceof Error && error.cause.message) || error.message);
    });
    if (response.ok) return response;
    const answer = parseJson(await response.text());
    const reason =
      isObject(answer) && typeof answer.error === "string"
        ? answer.error
        : `The server answered ${response.status}.`;
    throw new ApiError(response.status, reason);
  };

  return {
    open,
    async call(name, args) {
      const answer = parseJson(await (await open(name, args)).text());
      if (!isObject(answer)) throw noServer("something else answered");
      return answer as never;
    },
  };
}
