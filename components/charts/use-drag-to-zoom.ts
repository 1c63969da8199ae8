import { useState, type MouseEvent as ReactMouseEvent } from "react";
import type { Bucket } from "@/lib/api/charts";
import { formatTime } from "@/lib/core/time";
import { usePageParams } from "../view";

/** A drag across a chart's buckets narrows the page's range. `selection` is the first and last bucket meanwhile. */
export function useDragToZoom(buckets: Bucket[]) {
  const { narrow } = usePageParams();
  const [selection, setSelection] = useState<[first: number, last: number]>();

  function onMouseDown(down: ReactMouseEvent): void {
    const axis = down.currentTarget.querySelector(".recharts-xAxis line")?.getBoundingClientRect();
    if (!axis || down.button !== 0 || down.clientY > axis.bottom) return;
    const indexAt = ({ clientX }: { clientX: number }): number => {
      const index = Math.floor(((clientX - axis.left) / axis.width) * buckets.length);
      return Math.min(Math.max(index, 0), buckets.length - 1);
    };
    function selectionAt(event: MouseEvent): typeof selection {
      const [start, end] = [indexAt(down), indexAt(event)];
      return start === end ? undefined : [Math.min(start, end), Math.max(start, end)];
    }
    const onMove = (event: MouseEvent) => setSelection(selectionAt(event));
    function onUp(event: MouseEvent): void {
      removeEventListener("mousemove", onMove);
      setSelection(undefined);
      const [first, last] = (selectionAt(event) ?? []).map((index) => buckets[index]);
      if (first && last) narrow({ from: formatTime(first.from), to: formatTime(last.to) });
    }
    // On the window, since a drag may end outside the chart.
    addEventListener("mousemove", onMove);
    addEventListener("mouseup", onUp, { once: true });
  }
  return { selection, onMouseDown };
}
