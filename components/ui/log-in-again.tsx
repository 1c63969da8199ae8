import { withQuery } from "@/lib/api/pages";

/** Shown only after a request was refused, so it is never drawn on the server. */
export function LogInAgain({ className }: { className: string }) {
  return (
    <a href={withQuery("/login", { next: location.pathname + location.search })} className={className}>
      Logged out. Log in again
    </a>
  );
}
