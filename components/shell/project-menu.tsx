"use client";
import { Check, ChevronsUpDown } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { DropdownMenu } from "radix-ui";
import { withQuery } from "@/lib/api/pages";
import type { Project } from "@/lib/api/projects";
import { formatCompact } from "../format";
import { useView } from "../view";

export function ProjectMenu({ projects }: { projects: Project[] }) {
  const { project } = useView();
  const [, section, detail] = usePathname().split("/");
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger
        aria-label={`Project: ${project}`}
        className="button min-w-0 flex-1 justify-between md:flex-none"
      >
        <span className="truncate">{project}</span>
        <ChevronsUpDown size={14} className="text-muted shrink-0" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="start" sideOffset={4} className="popover max-h-96 w-64 overflow-y-auto">
          <DropdownMenu.Label className="text-muted px-2 py-1 text-xs">
            {projects.length > 0 ? "Projects" : "A project is made by its first event."}
          </DropdownMenu.Label>
          {projects.map(({ name, calls }) => (
            <DropdownMenu.Item key={name} asChild className="menu-item">
              <Link prefetch={false} href={withQuery(detail ? "/" : `/${section}`, { project: name })}>
                <Check size={14} className={name === project ? "shrink-0" : "invisible shrink-0"} />
                <span className="mr-auto truncate">{name}</span>
                <span className="text-muted text-xs whitespace-nowrap">{formatCompact(calls)} calls</span>
              </Link>
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
