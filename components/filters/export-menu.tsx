"use client";
import { Download } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { pathFor } from "@/lib/api/client";
import type { FilterParams } from "@/lib/api/filters";
import { EXPORT_FORMATS } from "@/lib/api/operation";
import type { Operations } from "@/lib/api/operations";

const LABELS = { csv: "CSV", jsonl: "JSON Lines" };

/** Downloads every match of a list, not only its page. */
export function ExportMenu({ list, query }: { list: keyof Operations; query: FilterParams }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button">
        <Download size={14} className="text-muted" />
        Export
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} className="popover w-36">
          {EXPORT_FORMATS.map((format) => (
            <DropdownMenu.Item key={format} asChild className="menu-item">
              <a download href={pathFor(list, { query: { ...query, format } })}>
                {LABELS[format]}
              </a>
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
