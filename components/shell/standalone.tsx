"use client";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { withQuery } from "@/lib/api/pages";
import { Logo } from "./logo";

/** A page that shows no project's data: the login, or an error. */
export function Standalone({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="mx-auto max-w-md space-y-4 px-4 pt-[18vh]">
      <title>{`${title} · toolfault`}</title>
      <Logo />
      <div className="card space-y-4 p-6">
        <h1 className="text-lg font-semibold">{title}</h1>
        {children}
      </div>
    </main>
  );
}

export function HomeLink() {
  return (
    <a
      href={withQuery("/", { project: useSearchParams().get("project") ?? undefined })}
      className="button button-primary"
    >
      Go to the overview
    </a>
  );
}
