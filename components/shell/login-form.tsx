"use client";
import { useState } from "react";
import { api } from "../api";
import { ActionError } from "../ui/action";
import { errorText } from "../ui/error-text";
import { Labelled, withValues } from "../ui/form";

export function LoginForm() {
  const [error, setError] = useState<string>();

  function logIn({ token = "" }: Record<string, string>): void {
    api.call("logIn", { body: { token } }).then(
      // A page that needs the login is redirected here, with its address as `next`.
      () => location.assign(sameOriginPath(new URLSearchParams(location.search).get("next"))),
      (refusal: Error) => setError(errorText(refusal)),
    );
  }

  return (
    <form method="post" className="space-y-3" onSubmit={withValues(logIn)}>
      <Labelled
        label="Admin token"
        hint="The value of TOOLFAULT_ADMIN_TOKEN, or the token that the server printed."
      >
        <input
          name="token"
          type="password"
          autoComplete="current-password"
          required
          autoFocus
          className="field"
        />
      </Labelled>
      <ActionError error={error} />
      <button className="button button-primary w-full justify-center">Log in</button>
    </form>
  );
}

function sameOriginPath(next: string | null): string {
  const url = URL.parse(next ?? "/", location.origin);
  return url?.origin === location.origin ? url.href : "/";
}
