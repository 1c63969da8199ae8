import { ensureBuilt } from "./setup/build.js";
import { ensureInstalled } from "./setup/install.js";

ensureInstalled();
ensureBuilt();

// npm runs scripts in the project's folder, but the user's paths are relative to where they typed them.
process.chdir(process.env.INIT_CWD ?? ".");
process.argv.splice(2, 0, "serve");
await import("../bin/toolfault.js");
