/** @type {import("next").NextConfig} */
export default {
  poweredByHeader: false,
  outputFileTracingRoot: import.meta.dirname,
  // `npm run lint` checks types, so that a user's first start need not.
  typescript: { ignoreBuildErrors: true },
  // An open page asks for this route every few seconds, which would flood the log of `npm run dev`.
  logging: { incomingRequests: { ignore: [/\/api\/v1\/pulse/] } },
  experimental: { preloadEntriesOnStart: false, optimizePackageImports: ["radix-ui", "@date-fns/tz"] },
};
