/** Cookies, so that the server draws the first paint as the browser wants it. */
export const THEME_COOKIE = "toolfault_theme";
export const ZONE_COOKIE = "toolfault_zone";

export function savePreference(name: string, value: string): void {
  document.cookie = `${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
}
