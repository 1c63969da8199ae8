import { scryptSync } from "node:crypto";
import { parse, serialize } from "cookie";
import { sealData, unsealData } from "iron-session";

const COOKIE = "toolfault_session";
const LIFE_SECONDS = 14 * 24 * 60 * 60;

export interface Sessions {
  /** Values for `Set-Cookie`. */
  begin(): Promise<string>;
  end(): string;
  isIn(cookieHeader: string | null): Promise<boolean>;
}

/** Sealed with a key made from the token, so that servers which share a token share logins, and a new token ends them. */
export function createSessions(adminToken: string, secure: boolean): Sessions {
  const sealing = { password: scryptSync(adminToken, COOKIE, 32).toString("hex"), ttl: LIFE_SECONDS };
  const cookie = (value: string, maxAge: number): string =>
    serialize(COOKIE, value, { httpOnly: true, sameSite: "lax", path: "/", secure, maxAge });
  return {
    begin: async () => cookie(await sealData({ admin: true }, sealing), LIFE_SECONDS),
    end: () => cookie("", 0),
    async isIn(cookieHeader) {
      const sealed = parse(cookieHeader ?? "")[COOKIE];
      if (!sealed) return false;
      const session = await unsealData<{ admin?: boolean }>(sealed, sealing).catch(() => undefined);
      return session?.admin === true;
    },
  };
}
