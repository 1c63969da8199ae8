"use client";
import { SunMoon } from "lucide-react";
import { useRouter } from "next/navigation";
import { useEffect } from "react";
import { savePreference, THEME_COOKIE, ZONE_COOKIE } from "../preferences";
import { useView } from "../view";

function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
  // Choosing the system's own theme goes back to following it.
  dataset.theme = wanted === system ? "" : wanted;
  savePreference(THEME_COOKIE, dataset.theme);
}

export function PreferenceControls() {
  const { timeZone } = useView();
  const router = useRouter();
  useEffect(() => {
    const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
    if (own === timeZone) return;
    savePreference(ZONE_COOKIE, own);
    router.refresh();
  }, [timeZone, router]);

  return (
    <div className="text-muted flex items-center justify-between gap-2 text-xs md:mt-auto md:pl-2">
      <span className="truncate max-md:hidden">Times in {timeZone}</span>
      <button
        className="icon-button"
        aria-label="Switch between light and dark"
        title="Light or dark"
        onClick={toggleTheme}
      >
        <SunMoon size={16} />
      </button>
    </div>
  );
}
