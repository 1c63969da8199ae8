import { hashOf } from "./ids";
import { LIMITS } from "./limits";
import { cut } from "./text";

/** The user's conversation id as it is recorded. A long id is cut and hashed, so that two ids never merge. */
export function conversationName(id: string | number | null | undefined): string | undefined {
  const name = String(id ?? "");
  return name.length > LIMITS.nameLength
    ? cut(name, LIMITS.nameLength / 4) + hashOf(name)
    : name || undefined;
}
