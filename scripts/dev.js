import { ensureInstalled } from "./setup/install.js";
import { node } from "./setup/run.js";

ensureInstalled();
node("--import", "tsx", "scripts/generate-clients.ts");
const { tsImport } = await import("tsx/esm/api");
await tsImport("./dev-server.ts", import.meta.url);
