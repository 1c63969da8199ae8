import { Webhook } from "standardwebhooks";
import { expect, it } from "vitest";
import { DAY, MINUTE } from "../../core/durations";
import { deleteDestination } from "../../store/alerts/destinations";
import { claimDelivery, dueDeliveries, listDeliveries } from "../../store/alerts/outbox";
import { onEachEngine } from "../../store/testing/engines";
import { listDestinations, testDestination } from "../destinations";
import { startReceiver, watchedProject } from "../testing/watch";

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
    expect(await claimDelivery(store.db, delivery, clock.now + MINUTE)).toBe(true);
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
