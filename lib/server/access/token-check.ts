import { createHash, timingSafeEqual } from "node:crypto";
import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import type { Visitor } from "./visitor";

const WINDOW_SECONDS = 5 * 60;
const WRONG_OF_AN_ADDRESS = 10;
/** A forwarded address can be made up, so the peer that forwards has a limit too. */
const WRONG_OF_A_PEER = 50;
/** A token of this length is out of a guesser's reach. A limit that many visitors share does not keep it out. */
const LONG_TOKEN = 20;

export type TokenCheck = (
  attempt: string,
  visitor: Visitor,
) => Promise<{ isRight: boolean; waitSeconds?: number }>;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

export function createTokenCheck(adminToken: string): TokenCheck {
  const [ofAddress, ofPeer] = [createLimit(WRONG_OF_AN_ADDRESS), createLimit(WRONG_OF_A_PEER)];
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
    // Charged first and refunded if right, so that attempts sent together cannot pass the limit.
    const charged = limiter.consume(key);
    if (isRight) void limiter.reward(key);
    return charged.then(
      () => undefined,
      ({ msBeforeNext }: RateLimiterRes) => Math.ceil(msBeforeNext / 1000) || 1,
    );
  };
}
