import { anthropic } from "./anthropic/read";
import { chatCompletions } from "./chat-completions/read";
import type { WireFormat } from "./message";

/** The first format that recognises a body reads it. Anthropic's accepts any list of messages, so it comes last. */
export const WIRE_FORMATS: readonly WireFormat[] = [chatCompletions, anthropic];
