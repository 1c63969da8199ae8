// The tool and the question that the examples share.
import { defineTool, ToolFailure } from "toolfault-dispatch";
import { z } from "zod";

export const customers = new Map([["CUS-00000042", { tier: "gold", orders: 12 }]]);

export const getCustomer = defineTool({
  name: "get_customer",
  description: "Look up one customer.",
  inputSchema: z.object({ id: z.string().regex(/^CUS-\d{8}$/) }),
  idempotent: true,
  run: ({ id }) => {
    if (!customers.has(id)) throw new ToolFailure("not_found", "No customer has that id.");
    return customers.get(id);
  },
});

export const request = {
  model: "claude-sonnet-5-6",
  max_tokens: 1024,
  messages: [{ role: "user" as const, content: "Which tier is customer 42 in?" }],
};
