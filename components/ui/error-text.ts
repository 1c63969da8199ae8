import { faultsIn, isApiError } from "@/lib/api/errors";

const NO_ANSWER = "The server did not answer. Check that it is running, and try again.";
const BY_STATUS: Record<number, string> = {
  0: NO_ANSWER,
  404: "This no longer exists. It may have been deleted in another tab.",
  502: NO_ANSWER,
  504: NO_ANSWER,
};

/** Why a change failed, in the words of the form that asked for it: its labels, and not the API's field names. */
export function errorText(error: unknown, form?: HTMLFormElement): string {
  if (!isApiError(error)) return (error as Error).message;
  if (error.status !== 400) return BY_STATUS[error.status] ?? error.message;
  const controls = [...(form?.querySelectorAll<HTMLElement>("[name]") ?? [])];
  const controlOf = (field: string) => controls.find((each) => each.getAttribute("name") === field);
  const labelOf = (field: string) => controlOf(field)?.closest<HTMLElement>("[data-label]")?.dataset.label;
  const withLabels = (text: string) =>
    text.replace(/\b[a-z]+[A-Z]\w*/g, (field) => (labelOf(field) ? `“${labelOf(field)}”` : field));

  const sentences = faultsIn(error.message).map(({ field, rule }) => {
    if (field === undefined) return rule;
    const own = controlOf(field)?.dataset.error;
    const subject = `“${labelOf(field) ?? capitalized(field)}”`;
    return own ?? `${subject}${/^(must|is|needs) /.test(rule) ? "" : ":"} ${withLabels(rule)}.`;
  });
  return [...new Set(sentences)].join(" ");
}

const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
