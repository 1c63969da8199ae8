"use client";
import clsx from "clsx";
import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import { isApiError } from "@/lib/api/errors";
import { SECOND } from "@/lib/core/durations";
import { api } from "../api";
import { LogInAgain } from "../ui/log-in-again";
import { usePageParams, useView } from "../view";

const POLL = 3 * SECOND;
const PATIENCE = 8 * SECOND;

const LOOKS = {
  live: { label: "Live", dot: "bg-good", title: "New data shows as it arrives. Click to pause." },
  paused: { label: "Paused", dot: "border-muted border-[1.5px]", title: "Click to follow new data." },
  offline: {
    label: "Offline",
    dot: "bg-bad",
    title: "The server does not answer, so this page may be out of date. It keeps trying.",
  },
};

/** Whether the user is in the middle of something that moving rows would disturb. */
function isReading(): boolean {
  const inUse =
    "main .row:hover, main .row :focus-visible, main figure:hover, [role=dialog], [role=menu], main details[open]";
  return document.querySelector(inUse) !== null || getSelection()?.type === "Range";
}

/** Draws the page again when the project has changed since `stamp`, unless that is paused. An unfinished page has none. */
export function LiveToggle({ stamp }: { stamp?: string }) {
  const { project } = useView();
  const { params, set } = usePageParams();
  const router = useRouter();
  const isLive = params.live !== "false";
  const [trouble, setTrouble] = useState<"offline" | "loggedOut">();

  useEffect(() => {
    if (!isLive) return;
    let isOver = false;
    async function poll(): Promise<void> {
      if (document.hidden) return;
      try {
        const latest = await api.call("getPulse", {
          query: { project },
          signal: AbortSignal.timeout(PATIENCE),
        });
        if (isOver) return;
        setTrouble(undefined);
        if (latest.stamp !== stamp && !isReading()) router.refresh();
      } catch (error) {
        if (!isOver) setTrouble(isApiError(error) && error.status === 401 ? "loggedOut" : "offline");
      }
    }
    const timer = setInterval(poll, POLL);
    document.addEventListener("visibilitychange", poll);
    return () => {
      isOver = true;
      clearInterval(timer);
      document.removeEventListener("visibilitychange", poll);
    };
  }, [isLive, project, stamp, router]);

  if (isLive && trouble === "loggedOut") return <LogInAgain className="button text-bad" />;
  const { label, dot, title } = LOOKS[!isLive ? "paused" : trouble ? "offline" : "live"];
  return (
    <button
      className="button"
      title={title}
      aria-live="polite"
      // Pausing draws the page again, which with no server would lose it.
      onClick={() => !(isLive && trouble) && set({ live: isLive ? "false" : null })}
    >
      <span className={clsx("size-2 rounded-full", dot)} />
      {label}
    </button>
  );
}
