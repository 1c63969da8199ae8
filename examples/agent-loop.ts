// A whole agent in one call: ANTHROPIC_API_KEY=… npx tsx examples/agent-loop.ts
import Anthropic from "@anthropic-ai/sdk";
import { createDispatcher } from "toolfault-dispatch";
import { getCustomer, request } from "./shop";

const dispatcher = createDispatcher({ tools: [getCustomer], project: "examples" });

await dispatcher.conversation().run(new Anthropic(), request, {
  maxTurns: 10,
  onText: (text) => process.stdout.write(text), // leave it out for a loop that does not stream
});
await dispatcher.close();
