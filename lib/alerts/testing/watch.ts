import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { destinationRequest, ruleRequest } from "../../api/alerts";
import { batchSchema } from "../../api/events";
import type { CallEvent } from "../../core/event";
import { listAlerts } from "../../store/alerts/alerts";
import { createRule } from "../../store/alerts/rules";
import type { Database } from "../../store/db/database";
import { ingest } from "../../pipeline/ingest/ingest";
import { failure, NOW, pipelineOn, projectIn, success } from "../../store/testing/events";
import type { Alerting } from "../alerting";
import { createDeliverer } from "../delivery/deliver";
import { createDestination } from "../destinations";
import { evaluateAlerts } from "../evaluate";
import { EVALUATE_EVERY } from "../states";

/** A local destination that keeps what it is sent. */
export async function startReceiver() {
  const requests: { path: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const answer = { status: 200, headers: {}, body: "", hangs: false };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ path: request.url!, headers: request.headers, body });
    if (!answer.hangs) response.writeHead(answer.status, answer.headers).end(answer.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const bodies = () => requests.map(({ body }) => JSON.parse(body));
  return {
    port,
    url: `http://127.0.0.1:${port}/hook/t0ken`,
    requests,
    answer,
    bodies,
    hangUp: () => server.closeAllConnections(),
  };
}

export async function deliverDue(alerting: Alerting): Promise<void> {
  const deliverer = createDeliverer(alerting);
  await deliverer.sendDue();
  await deliverer.idle();
}

let conversations = 0;

/** A new project under a clock that the test moves, with the means to send it traffic. */
export function watchedProject(db: Database) {
  const { project, filter } = projectIn(db);
  const clock = { now: NOW };
  const warnings: string[] = [];
  const alerting: Alerting = {
    db,
    now: () => clock.now,
    url: "http://dashboard.test",
    keys: { place: "the test", read: () => "a key for tests" },
    warn: (text) => void warnings.push(text),
    resolve: async () => [{ address: "127.0.0.1", family: 4 }],
  };
  onTestFinished(() =>
    db.writeModels(async (models) => {
      for (const model of [
        models.alertRule,
        models.alert,
        models.alertDelivery,
        models.alertRound,
        models.alertDestination,
        models.destinationHold,
        models.project,
      ])
        await model.deleteMany();
    }),
  );

  const send = (events: CallEvent[], rest = {}) =>
    ingest(pipelineOn(db, clock.now), batchSchema.parse({ project, events, ...rest }));
  return {
    project,
    clock,
    alerting,
    warnings,
    send,
    /** `count` conversations that each fail `faults` times and then succeed, `ago` before now. */
    converse(
      count: number,
      faults: number,
      { ago = 1_000, ...fields }: Partial<CallEvent> & { ago?: number } = {},
    ) {
      const at = new Date(clock.now - ago).toISOString();
      const calls = Array.from({ length: count }, () => {
        const shared = { conversation: `c${++conversations}`, at, ...fields };
        const failed = Array.from({ length: faults }, (_, seq) => failure({ ...shared, seq }));
        return [...failed, success({ ...shared, seq: faults })];
      });
      return send(calls.flat());
    },
    /** Lets time pass, and then evaluates and delivers twice, as a pending alert needs. */
    async pass(ms = 0) {
      clock.now += ms;
      for (let round = 0; round < 2; round++) {
        clock.now += EVALUATE_EVERY;
        await evaluateAlerts(alerting);
        await deliverDue(alerting);
      }
    },
    alerts: async () => (await listAlerts(db, filter())).alerts,
    addRule: (rule: object) =>
      createRule(db, ruleRequest.parse({ project, name: "Mine", ...rule }), clock.now),
    addDestination: (destination: object) =>
      createDestination(
        alerting,
        destinationRequest.parse({ project, name: "There", kind: "webhook", ...destination }),
      ),
  };
}
