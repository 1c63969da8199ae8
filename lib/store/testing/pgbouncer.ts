import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const PGBOUNCER = ["pgbouncer", "/usr/sbin/pgbouncer"].find(
  (program) => !spawnSync(program, ["--version"]).error,
);

/** PgBouncer in transaction mode, with three connections to the database. With `tls`, it takes only TLS. */
export async function startPgBouncer(databaseUrl: string, tls?: { key: string; certificate: string }) {
  const url = new URL(databaseUrl);
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");

  const folder = mkdtempSync(join(tmpdir(), "toolfault-pgbouncer-"));
  chmodSync(folder, 0o755);
  const file = (name: string, text: string) => (writeFileSync(join(folder, name), text), join(folder, name));
  const password = url.password && `password=${decodeURIComponent(url.password)}`;
  const settings = [
    "[databases]",
    `* = host=${url.hostname} port=${url.port || 5432} user=${url.username} ${password}`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    "pool_mode = transaction",
    "default_pool_size = 3",
    ...(tls
      ? [
          "client_tls_sslmode = require",
          `client_tls_key_file = ${file("key.pem", tls.key)}`,
          `client_tls_cert_file = ${file("certificate.pem", tls.certificate)}`,
        ]
      : []),
  ];
  // It refuses to run as root.
  const user = process.getuid?.() === 0 ? ["--user=nobody"] : [];
  const child = spawn(PGBOUNCER!, [...user, file("pgbouncer.ini", settings.join("\n"))]);
  const exited = once(child, "exit").then(() => rmSync(folder, { recursive: true }));
  let log = "";
  await new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => (log += chunk).includes("process up") && resolve(undefined));
    void exited.then(() => reject(new Error(`PgBouncer ended:\n${log}`)));
  });
  url.host = `127.0.0.1:${port}`;
  return { url: url.href, stop: () => (child.kill("SIGKILL"), exited) };
}
