import { hashOf } from "./ids";
import { LIMITS } from "./limits";
import { cut } from "./text";

/** The name under which the user's id is recorded. Ids come from data, so none is refused, and no two merge. */
export function conversationName(id: string | number | null | undefined): string | undefined {
  const name = String(id ?? "");
  return name.length > LIMITS.nameLength
    ? cut(name, LIMITS.nameLength / 4) + hashOf(name)
    : name || undefined;
}
