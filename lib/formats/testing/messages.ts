/** An id as long as Anthropic's, which names a call wherever it is seen. */
export const fullId = (name: string, prefix = "toolu") => `${prefix}_${name.padStart(24, "0")}`;

export const call = (id: string, name = "lookup", input: unknown = {}) => ({
  type: "tool_use",
  id,
  name,
  input,
});

export const result = (id: string, content: unknown = "fine", fields: object = {}) => ({
  type: "tool_result",
  tool_use_id: id,
  content,
  ...fields,
});

export const assistant = (...content: object[]) => ({ role: "assistant", content });
export const user = (...content: object[]) => ({ role: "user", content });
