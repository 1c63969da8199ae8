import { Webhook } from "standardwebhooks";
import { expect, it, vi } from "vitest";
import { DAY, MINUTE } from "../../core/durations";
import { deleteDestination } from "../../store/alerts/destinations";
import { claimDelivery, dueDeliveries, enqueue, listDeliveries } from "../../store/alerts/outbox";
import { onEachEngine } from "../../store/testing/engines";
import { listDestinations, testDestination } from "../destinations";
import { evaluateAlerts } from "../evaluate";
import { EVALUATE_EVERY } from "../states";
import { startReceiver, watchedProject } from "../testing/watch";
import { createDeliverer } from "./deliver";

onEachEngine("delivery", (store) => {
  async function spiking(destination = {}, fields = {}) {
    const watch = watchedProject(store.db);
    // The verifier holds a timestamp against the real clock.
    watch.clock.now = Date.now();
    const receiver = await startReceiver();
    const saved = await watch.addDestination({ url: receiver.url, ...destination });
    await watch.converse(10, 1, fields);
    return { ...watch, receiver, saved, deliveries: () => listDeliveries(store.db, watch.project) };
  }

  it("signs a webhook with a secret that is shown once", async () => {
    const { receiver, saved, pass, alerting, project } = await spiking();
    await pass();
    const [{ body, headers }] = receiver.requests;
    expect(new Webhook(saved.secret).verify(body, headers)).toMatchObject({ type: "alert.firing" });
    expect(await listDestinations(alerting, project)).toEqual([
      { id: saved.id, name: "There", kind: "webhook", host: `127.0.0.1:${receiver.port}` },
    ]);
  });

  it("signs with a secret that is not base64, and does not show it", async () => {
    const { receiver, saved, pass } = await spiking({ secret: "plain-words!" });
    await pass();
    const [{ body, headers }] = receiver.requests;
    expect(new Webhook(btoa("plain-words!")).verify(body, headers)).toBeDefined();
    expect(saved.secret).toBeUndefined();
  });

  it("outlasts a destination that is down, with one id and in order", async () => {
    const { receiver, pass, deliveries } = await spiking();
    receiver.answer.status = 503;
    await pass();
    await pass(6 * MINUTE);
    await pass(MINUTE);
    expect(await deliveries()).toMatchObject([
      { event: "resolved", state: "waiting", attempts: 0 },
      { event: "firing", state: "waiting", error: "It answered 503." },
    ]);
    expect(new Set(receiver.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
    receiver.answer.status = 204;
    await pass(10 * MINUTE);
    expect(
      receiver
        .bodies()
        .map(({ type }) => type)
        .slice(-2),
    ).toEqual(["alert.firing", "alert.resolved"]);
    expect(await deliveries()).toMatchObject([{ state: "delivered" }, { state: "delivered", error: null }]);
  });

  it("sends a notice that a server claimed before it died", async () => {
    const { receiver, pass, clock, deliveries } = await spiking();
    receiver.answer.status = 500;
    await pass();
    const [delivery] = await dueDeliveries(store.db, clock.now + MINUTE);
    expect(await claimDelivery(store.db, delivery, clock.now + MINUTE, clock.now)).toBe(true);
    receiver.answer.status = 200;
    await pass();
    expect(await deliveries()).toMatchObject([{ state: "waiting" }]);
    await pass(MINUTE);
    expect(await deliveries()).toMatchObject([{ state: "delivered" }]);
  });

  it("waits as long as it is told to, and gives up in the end", async () => {
    const { receiver, pass, deliveries } = await spiking();
    Object.assign(receiver.answer, { status: 429, headers: { "retry-after": "120" } });
    await pass();
    await pass(MINUTE);
    expect(receiver.requests).toHaveLength(1);
    await pass(4 * DAY);
    expect(await deliveries()).toMatchObject([{ state: "failed", attempts: 2 }]);
  });

  it.each([
    [{ kind: "slack" }, 404, "no_service", "It answered 404: no_service"],
    [{ kind: "slack" }, 403, "No hook at /hook/t0ken", "It answered 403: No hook at /hook/[redacted]"],
    [{ kind: "slack" }, 400, "<html>Bad Request</html>", "It answered 400."],
    [
      { kind: "pagerduty", secret: "R0UTING" },
      400,
      JSON.stringify({ message: "Event object is invalid", errors: ["R0UTING is too short"] }),
      "It answered 400: Event object is invalid: [redacted] is too short",
    ],
  ])("does not try %j again after a %i, and keeps its reason", async (destination, status, body, error) => {
    const { receiver, pass, deliveries } = await spiking(destination);
    Object.assign(receiver.answer, { status, body });
    await pass();
    await pass(MINUTE);
    expect(await deliveries()).toMatchObject([{ state: "failed", attempts: 1, error }]);
  });

  it.each([
    ["slack", 429],
    ["slack", 500],
    ["webhook", 404],
  ])("tries %s again after a %i", async (kind, status) => {
    const { receiver, pass, deliveries } = await spiking({ kind });
    receiver.answer.status = status;
    await pass();
    expect(await deliveries()).toMatchObject([{ state: "waiting" }]);
  });

  it("holds every notice of a destination that asks for a wait, from every project", async () => {
    const [limited, other] = [await startReceiver(), await startReceiver()];
    Object.assign(limited.answer, { status: 429, headers: { "retry-after": "120" } });
    const [watch, second] = [watchedProject(store.db), watchedProject(store.db)];
    watch.alerting.webhook = { url: limited.url };
    await watch.addDestination({ url: other.url });
    for (const tool of ["a", "b"]) await watch.converse(10, 1, { tool });
    await second.converse(10, 1);
    await watch.pass();
    await watch.pass(MINUTE);
    expect([limited.requests.length, other.requests.length]).toEqual([1, 2]);
    const [{ nextAttemptAt }] = await listDeliveries(store.db, second.project);
    expect(Date.parse(nextAttemptAt)).toBeGreaterThan(watch.clock.now);
    limited.answer.status = 200;
    await watch.pass(MINUTE);
    expect(limited.requests).toHaveLength(4);
  });

  it("sends a later notice while another destination still hangs", async () => {
    const { receiver: hanging, alerting, clock, addDestination, converse } = await spiking();
    hanging.answer.hangs = true;
    const deliverer = createDeliverer(alerting);
    async function fire() {
      for (let round = 0; round < 2; round++) {
        clock.now += EVALUATE_EVERY;
        await evaluateAlerts(alerting);
      }
      await deliverer.sendDue();
    }
    await fire();
    await vi.waitFor(() => expect(hanging.requests).toHaveLength(1), 5_000);
    const healthy = await startReceiver();
    await addDestination({ url: healthy.url });
    await converse(10, 1, { tool: "later" });
    await fire();
    await vi.waitFor(() => expect(healthy.requests).toHaveLength(1), 5_000);
    expect(hanging.requests).toHaveLength(1);
    hanging.hangUp();
    await deliverer.stop();
  });

  it("lists a notice that waits behind any number of newer ones", async () => {
    const { receiver, pass, deliveries, alerts, clock } = await spiking();
    receiver.answer.status = 503;
    await pass();
    const [[alert], newer] = [await alerts(), Array.from({ length: 120 }, (_, index) => `other ${index}`)];
    await store.db.write((tx) => enqueue(tx, alert, newer, clock.now + 1));
    await store.db.writeModels((models) =>
      models.alertDelivery.updateMany({
        where: { destination: { in: newer } },
        data: { state: "delivered" },
      }),
    );
    const listed = await deliveries();
    expect([listed.length, listed.at(-1).state]).toEqual([101, "waiting"]);
  });

  it("says why while the key is wrong, and sends the notice once it is right", async () => {
    const { receiver, pass, deliveries, alerting, project, warnings } = await spiking();
    const { keys } = alerting;
    alerting.keys = { ...keys, read: () => "another key" };
    await pass();
    const why = expect.stringContaining("The secret key in the test is not the one");
    expect(await deliveries()).toMatchObject([{ state: "waiting", error: why }]);
    expect(await listDestinations(alerting, project)).toMatchObject([{ error: why }]);
    expect([warnings, receiver.requests]).toEqual([[why], []]);
    alerting.keys = keys;
    await pass(MINUTE);
    expect(await deliveries()).toMatchObject([{ state: "delivered" }]);
  });

  it("stops for a destination that was deleted", async () => {
    const { receiver, pass, deliveries, project, saved } = await spiking();
    receiver.answer.status = 500;
    await pass();
    await deleteDestination(store.db, project, saved.id);
    await pass(MINUTE);
    expect(await deliveries()).toMatchObject([{ state: "failed", error: "The destination was deleted." }]);
  });

  it("follows no redirect", async () => {
    const { receiver, alerting, project, saved } = await spiking();
    Object.assign(receiver.answer, { status: 307, headers: { location: "/elsewhere" } });
    expect(await testDestination(alerting, project, saved.id)).toEqual({
      ok: false,
      error: expect.stringContaining("redirects"),
    });
    expect(receiver.requests.map(({ path }) => path)).toEqual(["/hook/t0ken"]);
  });

  it("connects to the address that it checked", async () => {
    const { alerting, project, addDestination } = watchedProject(store.db);
    const receiver = await startReceiver();
    const { id } = await addDestination({ url: `http://receiver.invalid:${receiver.port}/` });
    expect(await testDestination(alerting, project, id)).toEqual({ ok: true });
    expect(receiver.bodies()).toMatchObject([{ type: "alert.test" }]);
  });

  it("lets no recorded text ping a Slack channel", async () => {
    const { receiver, pass } = await spiking(
      { kind: "slack" },
      { tool: "<!here>", message: "Ask <!channel> & @everyone" },
    );
    await pass();
    const [{ blocks, text }] = receiver.bodies();
    expect(receiver.requests[0].body).not.toContain("<!");
    expect(text).toContain("&lt;!here&gt;");
    expect(blocks.find((block) => block.text.text.includes("&lt;!channel&gt; &amp;")).text.type).toBe(
      "plain_text",
    );
  });

  it("triggers and resolves one PagerDuty incident", async () => {
    const { receiver, pass } = await spiking({ kind: "pagerduty", secret: "R0UTING" });
    receiver.answer.status = 202;
    for (const wait of [0, 6 * MINUTE, MINUTE]) await pass(wait);
    const [trigger, resolve] = receiver.bodies();
    expect(trigger).toMatchObject({
      event_action: "trigger",
      payload: { severity: "error", component: "search" },
    });
    expect(resolve).toEqual({
      event_action: "resolve",
      routing_key: "R0UTING",
      dedup_key: trigger.dedup_key,
    });
  });
});
