"use client";
import { api } from "../api";
import { ActionButton } from "../ui/action";

export function LogOut() {
  return <ActionButton action={() => api.call("logOut")}>Log out</ActionButton>;
}
