import { fileURLToPath } from "node:url";

/** This file is two folders deep both as source and in the build. */
export const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url));
