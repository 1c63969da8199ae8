"use client";
import clsx from "clsx";
import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { SECOND } from "@/lib/core/durations";
import { api } from "../api";
import { usePageParams, useView } from "../view";

const POLL = 3 * SECOND;

/** Whether the user is in the middle of something that moving rows would disturb. */
function isReading(): boolean {
  const inUse =
    "main .row:hover, main .row :focus-visible, main figure:hover, [role=dialog], [role=menu], main details[open]";
  return document.hidden || document.querySelector(inUse) !== null || getSelection()?.type === "Range";
}

/** Draws the page again when the project has changed since `stamp`, unless that is paused. An unfinished page has none. */
export function LiveToggle({ stamp }: { stamp?: string }) {
  const { project } = useView();
  const { params, set } = usePageParams();
  const router = useRouter();
  const isLive = params.live !== "false";

  useEffect(() => {
    if (!isLive) return;
    const timer = setInterval(async () => {
      if (isReading()) return;
      const latest = await api.call("getPulse", { query: { project } }).catch(() => undefined);
      if (latest && latest.stamp !== stamp && !isReading()) router.refresh();
    }, POLL);
    return () => clearInterval(timer);
  }, [isLive, project, stamp, router]);

  return (
    <button
      className="button"
      title={isLive ? "New data shows as it arrives. Click to pause." : "Click to follow new data."}
      onClick={() => set({ live: isLive ? "false" : null })}
    >
      <span className={clsx("size-2 rounded-full", isLive ? "bg-good" : "border-muted border-[1.5px]")} />
      {isLive ? "Live" : "Paused"}
    </button>
  );
}
