import { sum } from "d3-array";
import { FiringAlerts } from "@/components/alerts/firing-alerts";
import { Notice } from "@/components/ui/badges";
import { isFilterName, type Scope } from "@/lib/api/filters";
import { VIEW_PARAMS } from "@/lib/api/pages";
import type { Project } from "@/lib/api/projects";
import { DEMO_PROJECT } from "@/lib/core/event";
import { plural } from "@/lib/core/text";
import type { App } from "@/lib/server/app";
import { firingAlerts } from "@/lib/store/alerts/alerts";
import { findKeyProblem } from "@/lib/store/alerts/secrets";
import { droppedEvents } from "@/lib/store/queries/dropped-events";

interface Props {
  app: App;
  params: Record<string, unknown>;
  scope: Scope;
  project?: Project;
  isAnalysing?: boolean;
}

/** What a reader must know before trusting this project's figures. */
export async function Notices({ app: { db, keys }, params, scope, project, isAnalysing }: Props) {
  const [drops, firing, keyProblem] = await Promise.all([
    droppedEvents(db, scope),
    firingAlerts(db, scope.project),
    findKeyProblem(db, keys),
  ]);
  const unknown = Object.keys(params).filter(
    (name) => !isFilterName(name) && !VIEW_PARAMS.some((known) => known === name),
  );
  return (
    <>
      {keyProblem && <Notice tone="bad">{keyProblem}</Notice>}
      {unknown.length > 0 && (
        <Notice tone="warn">
          There is no filter named {unknown.map((name) => `“${name}”`).join(" or ")}, so this page is not
          narrowed by it.
        </Notice>
      )}
      <FiringAlerts alerts={firing} />
      {project?.name === DEMO_PROJECT && (
        <Notice tone="accent">
          <strong>Demo data.</strong> A sample support agent made these calls against a scripted model.
        </Notice>
      )}
      {isAnalysing && !project?.isRebuilding && (
        <Notice>New calls are being searched for causes. More findings may appear.</Notice>
      )}
      {project?.isRebuilding && (
        <Notice>Stored failures are being classified again. Some figures will still change.</Notice>
      )}
      {drops.length > 0 && (
        <Notice tone="warn">
          Recorders dropped{" "}
          {plural(
            sum(drops, ({ events }) => events),
            "event",
          )}{" "}
          in this range, so counts are low (
          {drops.map(({ reason, events }) => `${reason}: ${events}`).join(", ")}).
        </Notice>
      )}
    </>
  );
}
