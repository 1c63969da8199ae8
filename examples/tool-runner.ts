// The SDK's own loop: ANTHROPIC_API_KEY=… npx tsx examples/tool-runner.ts
import Anthropic from "@anthropic-ai/sdk";
import { createDispatcher } from "toolfault-dispatch";
import { getCustomer, request } from "./shop";

const dispatcher = createDispatcher({ tools: [getCustomer], project: "examples" });
// The middleware adds what the runner shows no tool: the model, its tokens, and calls of unknown tools.
const anthropic = new Anthropic({ middleware: [dispatcher.middleware()] });

const tools = dispatcher.conversation().runnerTools();
const { content } = await anthropic.beta.messages.toolRunner({ ...request, tools });
for (const block of content) if (block.type === "text") console.log(block.text);
await dispatcher.close();
