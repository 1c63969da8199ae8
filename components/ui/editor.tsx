"use client";
import { Dialog } from "radix-ui";
import { useState, type ReactNode } from "react";
import { ActionError, useAction } from "./action";
import { withValues } from "./form";

interface Props {
  title: string;
  save(values: Record<string, string>, form: HTMLFormElement): Promise<unknown>;
  children: ReactNode;
}

/** A button with the text `opener`, and the form that it opens. */
export function Editor({ opener, ...props }: Props & { opener: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <FormDialog
      {...props}
      isOpen={isOpen}
      setOpen={setOpen}
      trigger={<Dialog.Trigger className="button">{opener}</Dialog.Trigger>}
    />
  );
}

interface DialogProps extends Props {
  isOpen: boolean;
  setOpen(isOpen: boolean): void;
  trigger?: ReactNode;
}

/** A form in a dialog, which closes once the server has taken it. */
export function FormDialog({ title, save, children, isOpen, setOpen, trigger }: DialogProps) {
  return (
    <Dialog.Root open={isOpen} onOpenChange={setOpen}>
      {trigger}
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 overflow-y-auto bg-black/40 p-4">
          <Dialog.Content
            aria-describedby={undefined}
            className="card mx-auto mt-[8vh] max-w-md space-y-3 p-5 shadow-2xl"
          >
            <Dialog.Title className="text-base font-semibold">{title}</Dialog.Title>
            <Form save={(values, form) => save(values, form).then(() => setOpen(false))}>{children}</Form>
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Form({ save, children }: Pick<Props, "save" | "children">) {
  const { isBusy, error, run } = useAction();
  return (
    <form className="space-y-3" onSubmit={withValues((values, form) => run(() => save(values, form), form))}>
      {children}
      <ActionError error={error} />
      <div className="flex justify-end gap-2">
        <Dialog.Close className="button">Cancel</Dialog.Close>
        <button disabled={isBusy} className="button button-primary">
          Save
        </button>
      </div>
    </form>
  );
}
