import { isGloballyUniqueId } from "../core/ids";

/** The random ids of OpenAI, Bedrock's Converse and vLLM, which gateways pass on. `call_getCustomerOrders_0` is none. */
const OTHER_PROVIDERS =
  /^(?:call_[A-Za-z\d]{22,}|tooluse_[\w-]{22}|chatcmpl-tool-[\da-f]{16,}|(?:call_)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

/** Whether a tool-use id names one call only, so that a second call with it is a repeat. */
export function isProvidersId(toolUseId: string): boolean {
  return isGloballyUniqueId(toolUseId) || OTHER_PROVIDERS.test(toolUseId);
}
