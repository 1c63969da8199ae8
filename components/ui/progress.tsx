/** Shown while the next page is on its way. It waits a moment, so that a quick page does not flash it. */
export function Progress() {
  return (
    <span
      role="progressbar"
      aria-label="Loading"
      className="bg-accent pointer-events-none fixed top-0 left-0 z-50 h-0.5 w-4/5 transition-[width] delay-100 duration-2000 ease-out starting:w-0"
    />
  );
}
