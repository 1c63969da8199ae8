/** Why an input went wrong at one path. A finding is one cause at one path of one tool. */
export const CAUSES = [
  "stringified_json",
  "wrong_type",
  "misnamed_property",
  "enum_mismatch",
  "null_for_optional",
  "empty_for_optional",
  "wrapped_input",
  "bad_format",
  "out_of_range",
  "missing_required",
  "unexpected_property",
  "undeclared_constraint",
  "unknown_tool",
] as const;

export type Cause = (typeof CAUSES)[number];
