"use client";
import { formatAgo, formatInZone } from "../format";
import { useView } from "../view";

interface Props {
  at: string | number;
  /** A date-fns pattern. Without one, the time is relative to now. */
  pattern?: string;
  estimated?: boolean;
}

export function Time({ at, pattern, estimated }: Props) {
  const { now, timeZone } = useView();
  const time = new Date(at);
  const exact = `${formatInZone(at, timeZone, "EEE d MMM yyyy, HH:mm:ss")} ${timeZone}`;
  return (
    <time
      dateTime={time.toISOString()}
      title={estimated ? `Estimated: the log has no times. ${exact}` : exact}
      className="whitespace-nowrap"
    >
      {estimated && "≈ "}
      {pattern ? formatInZone(at, timeZone, pattern) : formatAgo(time.getTime(), now, timeZone)}
    </time>
  );
}
