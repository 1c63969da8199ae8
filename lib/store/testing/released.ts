import { DAY } from "../../core/durations";
import { fullId } from "../../formats/testing/messages";
import { EXECUTE, span, traces } from "../../sources/testing/telemetry";
import { chatLog } from "../../sources/testing/request-logs";
import { T0 } from "./events";

/** What toolfault 0.1.0 imported into `released.db`, a project each. The file is never written again. */
export const RELEASED_LOGS: Record<string, object[]> = {
  plain: chatLog({ turns: 3 }),
  timed: chatLog({ turns: 3, start: T0, replies: true }),
  clock: chatLog({ turns: 3, start: T0, replies: true, clock: true }),
  window: chatLog({ turns: 4, window: 2, idOf: (turn) => fullId(`${turn}`, "call") }),
  mock: chatLog({ turns: 3, start: T0 + DAY, idOf: (turn) => `toolu_0${turn}` }),
  spans: [traces(span(1, { ...EXECUTE, "gen_ai.tool.call.id": "toolu_01" }), span(2, EXECUTE))],
};
