"use client";
import { api } from "../api";
import { ActionError, useAction } from "../ui/action";

export function LogOut() {
  const { error, run } = useAction();
  return (
    <>
      <button className="button" onClick={() => run(() => api.call("logOut", {}))}>
        Log out
      </button>
      <ActionError error={error} />
    </>
  );
}
