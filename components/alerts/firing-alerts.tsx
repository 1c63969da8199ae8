import type { Alert } from "@/lib/api/alerts";
import { Notice } from "../ui/badges";
import { Go } from "../ui/links";

const SHOWN = 3;

export function FiringAlerts({ alerts }: { alerts: Alert[] }) {
  if (alerts.length === 0) return null;
  return (
    <section aria-label="Firing alerts">
      <Notice tone="bad">
        {alerts.slice(0, SHOWN).map(({ id, ruleName, summary }) => (
          <p key={id}>
            <Go to="/alerts" params={{ from: null, to: null }} className="font-semibold underline">
              {ruleName} is firing.
            </Go>{" "}
            {summary}
          </p>
        ))}
        {alerts.length > SHOWN && <p>And {alerts.length - SHOWN} more.</p>}
      </Notice>
    </section>
  );
}
