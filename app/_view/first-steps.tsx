import { headers } from "next/headers";
import { FirstSteps } from "@/components/shell/first-steps";
import type { Project } from "@/lib/api/projects";
import type { App } from "@/lib/server/app";
import { isLoopback } from "@/lib/server/settings";

/** The ways to send data, as they work on the viewer's machine. */
export async function EmptyProject({
  app,
  project,
  others,
}: {
  app: App;
  project: string;
  others: Project[];
}) {
  const { publicUrl, needsLogin } = app.settings;
  const { origin, hostname } = publicUrl ?? new URL(`http://${(await headers()).get("host")}`);
  return (
    <FirstSteps
      url={origin}
      project={project}
      others={others}
      needsKey={needsLogin}
      installation={isLoopback(hostname) ? app.installation : undefined}
    />
  );
}
