import { isObject, type JsonObject } from "../core/json";
import type { Exchange } from "../messages/exchanges";
import type { Format } from "./format";
import { fromChatRequest, fromChatResponse, isChatRequest } from "./openai-chat";

let logsOpened = 0;

/** Request bodies of the Messages API or of Chat Completions, bare or wrapped, with or without responses. */
export const requestLog: Format = {
  name: "request-log",
  recognises: (record) => requestIn(record) !== undefined || isResponse(record),
  open(context) {
    const log = String(logsOpened++);
    let unreplied: Exchange | undefined;
    return (record) => {
      const moment = context.momentOf(record.timestamp ?? record.time ?? record.created_at ?? record.created);
      const request = requestIn(record);
      if (request) {
        const isChat = isChatRequest(request);
        const source = isChat ? "openai-chat" : "messages-api";
        unreplied = context.exchanges.request(isChat ? fromChatRequest(request) : request, {
          ...moment,
          source,
          log,
        });
        context.define(unreplied.tools);
        context.emit(unreplied.events);
      }
      const response = [record, record.response, bodyOf(record.response)].filter(isObject).find(isResponse);
      if (!response || !unreplied) return;
      context.emit(unreplied.respond(fromChatResponse(response) ?? response, moment));
      unreplied = undefined;
    };
  },
};

function requestIn(record: JsonObject): JsonObject | undefined {
  const candidates = [record, record.request, bodyOf(record.request), record.body, record.params];
  return candidates
    .filter(isObject)
    .find(({ messages }) => Array.isArray(messages) && messages.some(hasRole));
}

function hasRole(message: unknown): boolean {
  return isObject(message) && typeof message.role === "string";
}

function bodyOf(wrapper: unknown): unknown {
  return isObject(wrapper) ? wrapper.body : undefined;
}

function isResponse(record: JsonObject): boolean {
  return (record.type === "message" && record.role === "assistant") || Array.isArray(record.choices);
}
