import { FiringAlerts } from "@/components/alerts/firing-alerts";
import { Notice } from "@/components/ui/badges";
import type { Scope } from "@/lib/api/filters";
import type { Project } from "@/lib/api/projects";
import { sumOf } from "@/lib/core/collections";
import { DEMO_PROJECT } from "@/lib/core/event";
import { plural } from "@/lib/core/text";
import { firingAlerts } from "@/lib/store/alerts/alerts";
import type { Reader } from "@/lib/store/db/database";
import { droppedEvents } from "@/lib/store/queries/dropped-events";

interface Props {
  db: Reader;
  scope: Scope;
  project?: Project;
  isStudying?: boolean;
}

/** What a reader must know before trusting this project's figures. */
export async function Notices({ db, scope, project, isStudying }: Props) {
  const [drops, firing] = await Promise.all([droppedEvents(db, scope), firingAlerts(db, scope.project)]);
  return (
    <>
      <FiringAlerts alerts={firing} />
      {project?.name === DEMO_PROJECT && (
        <Notice tone="accent">
          <strong>Demo data.</strong> A sample support agent made these calls against a scripted model.
        </Notice>
      )}
      {isStudying && <Notice>New calls are being searched for causes. More findings may appear.</Notice>}
      {project?.isRebuilding && !isStudying && (
        <Notice>Stored failures are being judged again. Some figures will still change.</Notice>
      )}
      {drops.length > 0 && (
        <Notice tone="warn">
          Recorders dropped{" "}
          {plural(
            sumOf(drops, ({ events }) => events),
            "event",
          )}{" "}
          in this range, so counts are low (
          {drops.map(({ reason, events }) => `${reason}: ${events}`).join(", ")}).
        </Notice>
      )}
    </>
  );
}
