/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  outputFileTracingRoot: import.meta.dirname,
  // `npm run lint` checks types, so that a user's first start need not.
  typescript: { ignoreBuildErrors: true },
  experimental: { preloadEntriesOnStart: false, optimizePackageImports: ["radix-ui", "@date-fns/tz"] },
};
