import { beforeAll, beforeEach, onTestFinished } from "vitest";
import { useScratchDataHome } from "./data-home";

// No test writes to the user's spool, or sends what another test left for the same port.
beforeAll(useScratchDataHome);
beforeEach(() => {
  const outer = process.env.XDG_DATA_HOME;
  const remove = useScratchDataHome();
  // Registered first, so it runs after the test has closed its recorders.
  onTestFinished(() => {
    remove();
    process.env.XDG_DATA_HOME = outer;
  });
});
