import type { ClassifiedCall } from "@/lib/api/calls";
import { Badge, ClassBadge } from "../ui/badges";

export function CallBadges({ call, isRetry }: Pick<ClassifiedCall, "call" | "isRetry">) {
  return (
    <>
      <ClassBadge of={call.class} />
      {call.class && !call.isError && (
        <Badge tone="warn" title="The result reads as a failure, but is_error was not set.">
          unflagged
        </Badge>
      )}
      {isRetry && <Badge title="The model called this tool again after a fault.">retry</Badge>}
      {(call.attempts ?? 1) > 1 && (
        <Badge title="The dispatcher tried again, unseen by the model.">{call.attempts} attempts</Badge>
      )}
    </>
  );
}
