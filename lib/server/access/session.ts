import { createHmac, randomBytes } from "node:crypto";
import { parse, serialize } from "cookie";
import { DAY, SECOND } from "../../core/durations";
import type { Database } from "../../store/db/database";
import { deleteSession, hasSession, storeSession } from "../../store/sessions";

const COOKIE = "toolfault_session";
const LIFE = 14 * DAY;

export interface Sessions {
  /** These two end the session that the request has, and give a value for `Set-Cookie`. */
  begin(cookieHeader: string | null): Promise<string>;
  end(cookieHeader: string | null): Promise<string>;
  isIn(cookieHeader: string | null): Promise<boolean>;
}

/**
 * Sessions are stored in the database, so logging out works on every server. They are hashed with the admin
 * token, so changing it ends them all.
 */
export function createSessions(
  db: Database,
  adminToken: string,
  secure: boolean,
  now: () => number,
): Sessions {
  const hashOf = (id: string): string => createHmac("sha256", adminToken).update(id).digest("hex");
  const cookie = (value: string, life: number): string =>
    serialize(COOKIE, value, { httpOnly: true, sameSite: "lax", path: "/", secure, maxAge: life / SECOND });

  async function findHash(cookieHeader: string | null): Promise<string | undefined> {
    const id = parse(cookieHeader ?? "")[COOKIE];
    return id && (await hasSession(db, hashOf(id), now())) ? hashOf(id) : undefined;
  }

  async function end(cookieHeader: string | null): Promise<string> {
    // Anyone may ask to log out, so only a real session costs a write.
    const hash = await findHash(cookieHeader);
    if (hash) await deleteSession(db, hash);
    return cookie("", 0);
  }

  return {
    async begin(cookieHeader) {
      await end(cookieHeader);
      const id = randomBytes(32).toString("base64url");
      await storeSession(db, hashOf(id), now() + LIFE, now());
      return cookie(id, LIFE);
    },
    end,
    isIn: async (cookieHeader) => (await findHash(cookieHeader)) !== undefined,
  };
}
