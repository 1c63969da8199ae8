"use client";

const scroll = (marker: HTMLElement | null): void => {
  // After a frame, since Next.js scrolls a new page to its top.
  if (marker) requestAnimationFrame(() => marker.scrollIntoView({ block: "center" }));
};

/** Scrolls the page to itself when it appears. */
export function ScrollHere() {
  return <span ref={scroll} className="absolute" />;
}
