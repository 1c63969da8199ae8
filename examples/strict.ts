// A strict tool in a hand-written loop: ANTHROPIC_API_KEY=… npx tsx examples/strict.ts
import Anthropic from "@anthropic-ai/sdk";
import { createDispatcher, defineTool } from "toolfault-dispatch";
import { z } from "zod";
import { customers, request } from "./shop";

const getCustomer = defineTool({
  name: "get_customer",
  description: "Look up one customer, by an id such as CUS-00000001.",
  strict: true,
  // Strict mode refuses a length, so the model reads it in the description and the dispatcher checks it.
  inputSchema: z.object({ id: z.string().length(12) }),
  run: ({ id }) => customers.get(id) ?? "No customer has that id.",
});

const anthropic = new Anthropic();
const dispatcher = createDispatcher({ tools: [getCustomer], project: "examples" });
const conversation = dispatcher.conversation();

const messages: Anthropic.MessageParam[] = [...request.messages];
for (let turn = 0; turn < 10; turn++) {
  const message = await anthropic.messages.create({ ...request, messages, tools: dispatcher.definitions });
  for (const block of message.content) if (block.type === "text") console.log(block.text);
  const reply = await conversation.dispatch(message);
  if (!reply) break;
  messages.push({ role: "assistant", content: message.content }, reply);
}
await dispatcher.close();
