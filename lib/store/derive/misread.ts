import type { FailureClass } from "../../core/classes";
import { classify, type ClassifiableCall } from "../../core/classify";
import { leafOf } from "../../schema/fields";
import type { Violation } from "../../schema/violation";

/**
 * The class of a failure once the offending fields and values are taken out of its message.
 * "timeout: a number is needed" is about a field called `timeout`, and no timeout.
 */
export function classWithout(call: ClassifiableCall, violations: Violation[]): FailureClass | undefined {
  const words = violations.flatMap(({ path, sentAs, sent }) => [leafOf(path), sentAs, sent]);
  const message = words.reduce<string>(
    (text, word) => (typeof word === "string" && word.length > 3 ? text.replaceAll(word, "«»") : text),
    call.message ?? "",
  );
  return classify({ ...call, message });
}
