// An agent that keeps its own dispatch: ANTHROPIC_API_KEY=… npx tsx examples/middleware.ts
import Anthropic from "@anthropic-ai/sdk";
import { createMiddleware } from "toolfault-dispatch";
import { customers, getCustomer, request } from "./shop";

const anthropic = new Anthropic({ middleware: [createMiddleware({ project: "examples" })] }); // the one line

function answer({ id, input }: Anthropic.ToolUseBlock): Anthropic.ToolResultBlockParam {
  const customer = customers.get((input as { id: string }).id);
  const content = customer ? JSON.stringify(customer) : "No customer has that id.";
  return { type: "tool_result", tool_use_id: id, content, is_error: !customer };
}

const messages: Anthropic.MessageParam[] = [...request.messages];
for (let turn = 0; turn < 10; turn++) {
  const reply = await anthropic.messages.create({ ...request, messages, tools: [getCustomer.definition] });
  for (const block of reply.content) if (block.type === "text") console.log(block.text);
  if (reply.stop_reason !== "tool_use") break;
  const results = reply.content.filter((block) => block.type === "tool_use").map(answer);
  messages.push({ role: "assistant", content: reply.content }, { role: "user", content: results });
}
