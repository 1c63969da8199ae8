import { createHash, timingSafeEqual } from "node:crypto";
import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import type { Visitor } from "./visitor";

const WINDOW_SECONDS = 5 * 60;
const WRONG_OF_AN_ADDRESS = 10;
/** `X-Forwarded-For` can be forged, so the connecting peer has a limit too. */
const MAX_WRONG_PER_PEER = 50;
/** A token this long cannot be guessed, so the right one is accepted even when a shared address is over its limit. */
const LONG_TOKEN = 20;

export type TokenCheck = (
  attempt: string,
  visitor: Visitor,
) => Promise<{ isRight: boolean; waitSeconds?: number }>;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

export function createTokenCheck(adminToken: string): TokenCheck {
  const [ofAddress, ofPeer] = [createLimit(WRONG_OF_AN_ADDRESS), createLimit(MAX_WRONG_PER_PEER)];
  return async (attempt, { peer, address, isShared }) => {
    const isRight = timingSafeEqual(digest(attempt), digest(adminToken));
    const passesSharedLimits = isRight && adminToken.length >= LONG_TOKEN;
    let waitSeconds = passesSharedLimits && isShared ? undefined : await ofAddress(address, isRight);
    if (!passesSharedLimits) waitSeconds ??= await ofPeer(peer, isRight);
    return { isRight: isRight && waitSeconds === undefined, waitSeconds };
  };
}

/** Counts an attempt, and gives the seconds to wait if it is one too many. */
function createLimit(wrongAttempts: number) {
  const limiter = new RateLimiterMemory({ points: wrongAttempts, duration: WINDOW_SECONDS });
  return (key: string, isRight: boolean): Promise<number | undefined> => {
    // The attempt is counted first and refunded if right, so that concurrent attempts cannot exceed the limit.
    const charged = limiter.consume(key);
    if (isRight) void limiter.reward(key);
    return charged.then(
      () => undefined,
      ({ msBeforeNext }: RateLimiterRes) => Math.ceil(msBeforeNext / 1000) || 1,
    );
  };
}
