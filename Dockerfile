# The full image has the compiler that better-sqlite3 needs when it cannot download a binary.
FROM node:22-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund && npm rebuild better-sqlite3 esbuild
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund && rm -rf .next/cache

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/next.config.js /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
COPY --from=build /app/prisma prisma
COPY --from=build /app/.next .next
RUN chmod +x bin/toolfault.js && ln -s /app/bin/toolfault.js /usr/local/bin/toolfault && install -d -o node -g node /data

# Every command then finds the data in /data/toolfault, with no --data.
ENV XDG_DATA_HOME=/data
USER node
VOLUME /data
EXPOSE 4319
HEALTHCHECK --interval=10s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:4319/api/health').then((answer) => process.exit(answer.ok ? 0 : 1))"]
CMD ["toolfault", "serve", "--host", "0.0.0.0"]
