import { createHash, timingSafeEqual } from "node:crypto";
import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";

const WRONG_ATTEMPTS = 10;
const WINDOW_SECONDS = 5 * 60;

/** While an address must wait, no attempt of its is right. */
export type TokenCheck = (
  attempt: string,
  address: string,
) => Promise<{ isRight: boolean; waitSeconds?: number }>;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

export function createTokenCheck(adminToken: string): TokenCheck {
  const limiter = new RateLimiterMemory({ points: WRONG_ATTEMPTS, duration: WINDOW_SECONDS });
  return (attempt, address) => {
    // Charged first and refunded if right, so that attempts sent together cannot pass the limit.
    const charged = limiter.consume(address);
    const isRight = timingSafeEqual(digest(attempt), digest(adminToken));
    if (isRight) void limiter.reward(address);
    return charged.then(
      () => ({ isRight }),
      ({ msBeforeNext }: RateLimiterRes) => ({
        isRight: false,
        waitSeconds: Math.ceil(msBeforeNext / 1000) || 1,
      }),
    );
  };
}
