import { createHash, timingSafeEqual } from "node:crypto";
import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import { ApiError } from "../../api/errors";

const WRONG_ATTEMPTS = 10;
const WINDOW_SECONDS = 5 * 60;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Compares attempts with the admin token, and throws a 429 at an address that has been wrong too often. */
export function createTokenCheck(adminToken: string): (attempt: string, address: string) => Promise<boolean> {
  const limiter = new RateLimiterMemory({ points: WRONG_ATTEMPTS, duration: WINDOW_SECONDS });
  return async (attempt, address) => {
    // Charged first and refunded if right, so that attempts sent together cannot pass the limit.
    const charged = limiter.consume(address);
    const isRight = timingSafeEqual(digest(attempt), digest(adminToken));
    if (isRight) void limiter.reward(address);
    await charged.catch(({ msBeforeNext }: RateLimiterRes) => {
      const seconds = Math.ceil(msBeforeNext / 1000);
      throw new ApiError(429, `Too many wrong tokens. Try again in ${seconds} seconds.`, seconds);
    });
    return isRight;
  };
}
