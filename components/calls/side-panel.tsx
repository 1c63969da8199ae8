"use client";
import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { useRef, type ReactNode } from "react";
import { usePageParams } from "../view";

/** Not modal, so that the list behind it can be walked call by call. */
export function SidePanel({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const { params, set } = usePageParams();
  const opener = useRef<Element>(null);
  return (
    <Dialog.Root open={params.call !== null} modal={false} onOpenChange={() => set({ call: null })}>
      <Dialog.Content
        aria-label={title}
        aria-describedby={undefined}
        onInteractOutside={(event) => event.preventDefault()}
        onOpenAutoFocus={() => (opener.current = document.activeElement)}
        onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
        className="bg-card fixed inset-y-0 right-0 z-30 flex w-full max-w-2xl flex-col border-l shadow-2xl outline-none"
      >
        <div className="flex items-center gap-2 border-b px-4 py-3">
          <Dialog.Title className="min-w-0 flex-1 text-base font-semibold wrap-anywhere">
            {title}
          </Dialog.Title>
          {actions}
          <Dialog.Close className="icon-button" aria-label="Close">
            <X size={16} />
          </Dialog.Close>
        </div>
        <div className="overflow-y-auto overscroll-contain p-4">{children}</div>
      </Dialog.Content>
    </Dialog.Root>
  );
}
