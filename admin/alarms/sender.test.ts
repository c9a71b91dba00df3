import { pino } from "pino";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type AlarmChannelSpec, ListAlarmDeliveriesRequest } from "../../proto/gen/tickwheel/v1/alarm.js";
import { DAY, MINUTE, SECOND } from "../../proto/time.js";
import { readChannel } from "../../sql/alarm-channels.js";
import { hasAlarms, withAlarmLock } from "../../sql/alarms.js";
import { insertMany } from "../../sql/batch.js";
import { openDatabase } from "../../sql/database.js";
import type { AlarmKind } from "../../sql/tables/alarms.js";
import { httpReceiver, type Post, smtpReceiver } from "../../test/support/alarm-receivers.js";
import { DATABASE_KINDS, type DatabaseKind, hasDatabase, scratchDatabase } from "../../test/support/databases.js";
import { ManualClock } from "../../test/support/manual-clock.js";
import { ClusterSecret } from "../base/secret.js";
import { alarmHandlers } from "./alarm-service.js";
import { ATTEMPT_TIMEOUT } from "./attempt.js";
import { collectAlarms } from "./collect.js";
import { claimDelivery, settleDelivery } from "./deliveries.js";
import { AlarmSender } from "./sender.js";

const call: any = { method: { name: "Test" }, caller: { name: "admin" }, credentials: { address: "::1" } };
const jobsIn = ({ body }: Post) => JSON.parse(body).data.jobs;
const range = (length: number) => Array.from({ length }, (_, index) => index + 1);

/** No attempt times out, however slow the machine. */
class PatientClock extends ManualClock {
  override after(ms: number, callback: () => void) {
    return ms === ATTEMPT_TIMEOUT ? () => {} : super.after(ms, callback);
  }
}

/** A database with one app, whose channel is "ops". */
async function cluster(kind: DatabaseKind, stepMs = 100) {
  const scratch = await scratchDatabase(kind);
  const database = await openDatabase(scratch);
  const clock = new PatientClock();
  const clusterSecret = new ClusterSecret("secret");
  const api: any = alarmHandlers({ clock, database, clusterSecret });
  const senders: AlarmSender[] = [];
  const stop = async () => {
    let stopped = false;
    void Promise.all(senders.map((sender) => sender.stop())).then(() => (stopped = true));
    await until(() => stopped);
  };
  /** Lets time pass until `done`. */
  const until = (done: () => unknown) =>
    vi.waitUntil(async () => (await done()) || void (await clock.advance(stepMs)), { interval: 10, timeout: 30_000 });
  onTestFinished(async () => {
    await stop();
    await database.close();
    await scratch.drop();
  });
  const stamps = { version: 1, created_at: 0, updated_at: 0 };
  await insertMany(database, "app", [{ id: 1, name: "billing", spec: '{"alarmChannels":["ops"]}', ...stamps }]);
  const deliveries = async (filter = {}) =>
    (await api.listAlarmDeliveries(ListAlarmDeliveriesRequest.fromPartial(filter))).deliveries;
  return {
    api,
    clock,
    database,
    until,
    stop,
    deliveries,
    settled: (count: number) =>
      until(async () => (await deliveries()).filter(({ finishedAt }: any) => finishedAt).length >= count),
    channel: (name: string, spec: Partial<AlarmChannelSpec>) =>
      api.createAlarmChannel({ name, spec: { kind: "webhook", ...spec } }, call),
    job: (id: number, spec: object) => {
      const blanks = { job_key: null, handler: "", author: "", search: "", problem: "", next_fire_at: null };
      const zeros = {
        script_version: 0,
        managed_by: 0,
        state: 0,
        paced: 0,
        fired_through: 0,
        failing: 0,
        calendar_version: 0,
      };
      const job = { id, app_id: 1, name: `job-${id}`, spec: JSON.stringify(spec) };
      return insertMany(database, "job", [{ ...job, ...blanks, ...zeros, ...stamps }]);
    },
    raise: (kind: AlarmKind, ...jobIds: number[]) =>
      insertMany(
        database,
        "alarm",
        jobIds.map((job_id) => ({ kind, app_id: 1, job_id, run_id: 1, message: "坏", at: clock.now() })),
      ),
    startSender(secret = clusterSecret) {
      senders.push(new AlarmSender({ clock, log: pino({ level: "silent" }) }, database, secret));
      senders.at(-1)!.start();
    },
  };
}

describe.for(DATABASE_KINDS)("%s", (kind) => {
  describe.skipIf(!hasDatabase(kind))("alarm sender", () => {
    test("three admins send each of a storm's alarms once", async () => {
      const { channel, job, raise, startSender, settled, deliveries } = await cluster(kind, 10);
      const hook = await httpReceiver();
      await channel("ops", { url: hook.url });
      await job(1, { alarmChannels: ["ops"] });
      await raise("failed", ...range(120), ...range(120));
      for (const _ of range(3)) startSender();
      await settled(3);
      const jobs = hook.inbox.items.flatMap(jobsIn);
      expect(jobs.map(({ id }) => id).sort((a, b) => a - b)).toEqual(range(120));
      expect(jobs.every(({ counts }) => counts.failed === 2)).toBe(true);
      expect(await deliveries({ state: "ALARM_DELIVERY_STATE_DELIVERED" })).toHaveLength(3);
    });

    test("a chat hears of a thousand jobs in one message, at its pace", async () => {
      const { channel, raise, startSender, settled, clock } = await cluster(kind);
      const times: number[] = [];
      const chat = await httpReceiver(() => {
        times.push(clock.now());
        return { body: { errcode: 0 } };
      });
      await channel("ops", { kind: "wecom", url: chat.url });
      await raise("noExecutor", ...range(1001));
      startSender();
      await settled(2);
      expect(chat.inbox.items[0]!.body).toContain("1000 jobs failing");
      expect(times[1]! - times[0]!).toBeGreaterThan(MINUTE / 20);
    });

    test("a message is sent again after a restart, with its id, and the recovery waits for it", async () => {
      const { channel, raise, startSender, stop, until, settled, deliveries, clock } = await cluster(kind);
      let status = 503;
      const hook = await httpReceiver(() => ({ status }));
      await channel("ops", { url: hook.url });
      await raise("failed", 1);
      startSender();
      await until(async () => (await deliveries())[0]?.error === "HTTP 503");
      await stop();
      await raise("recovered", 1);
      status = 200;
      clock.step(4 * SECOND);
      startSender();
      await settled(2);
      expect(hook.inbox.items.map((post) => jobsIn(post)[0].state)).toEqual(["failing", "failing", "recovered"]);
      expect(new Set(hook.inbox.items.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
    });

    test("a channel that hangs delays no other, and does not hold up a stop", async () => {
      const { channel, job, raise, startSender, until, stop, deliveries } = await cluster(kind);
      const [hung, quick] = [await httpReceiver(() => new Promise(() => {})), await httpReceiver()];
      await channel("ops", { url: hung.url });
      await channel("quick", { url: quick.url });
      await job(2, { alarmChannels: ["quick"] });
      await raise("failed", 1);
      startSender();
      await hung.inbox.at(0);
      await raise("lost", 2);
      await until(() => quick.inbox.items.length);
      await stop();
      expect(await deliveries({ channel: "ops" })).toMatchObject([
        { attempts: 1, error: expect.stringContaining("stopped") },
      ]);
    });

    test("another admin takes over from one that froze while sending, whose late report changes nothing", async () => {
      const { channel, raise, startSender, settled, deliveries, database, clock } = await cluster(kind);
      await channel("ops", { url: (await httpReceiver()).url });
      await raise("failed", 1);
      const claim = () =>
        withAlarmLock(database, async (trx) => claimDelivery(trx, (await readChannel(trx, "ops"))!, clock.now()));
      await withAlarmLock(database, (trx) => collectAlarms(trx, clock.now()));
      const frozen = await claim();
      expect(await claim()).toBeUndefined();
      clock.step(30 * SECOND);
      startSender();
      await settled(1);
      await withAlarmLock(database, (trx) =>
        settleDelivery(trx, frozen!, { delivered: false, error: "late" }, clock.now()),
      );
      expect(await deliveries()).toMatchObject([{ state: "ALARM_DELIVERY_STATE_DELIVERED", attempts: 2, error: "" }]);
    });

    test("a dead channel holds three messages, gives up after a day, and loses no later news", async () => {
      const { api, channel, raise, startSender, until, settled, deliveries, database, clock } = await cluster(kind);
      const [dead, alive] = [await httpReceiver(() => ({ status: 404 })), await httpReceiver()];
      await channel("ops", { url: dead.url });
      startSender();
      for (const id of range(5)) {
        await raise("failed", id);
        await until(async () => !(await hasAlarms(database)) && (await deliveries()).length === Math.min(id, 3));
      }
      await until(async () => (await deliveries()).every(({ error }: any) => error));
      clock.step(DAY);
      await settled(3);
      await api.updateAlarmChannel({ name: "ops", spec: { url: alive.url }, updateMask: ["url"] }, call);
      await settled(4);
      expect(await deliveries({ state: "ALARM_DELIVERY_STATE_FAILED" })).toHaveLength(3);
      expect(alive.inbox.items.flatMap(jobsIn).map(({ id }) => id)).toEqual([4, 5]);
      clock.step(8 * DAY);
      await clock.advance(10 * MINUTE);
      await until(async () => !(await deliveries()).length);
      await until(async () => !(await database.db.selectFrom("alarm_group").selectAll().execute()).length);
    });

    test("each of a job's addresses gets its own mail, and a wrong one holds up nobody", async () => {
      const { channel, job, raise, startSender, settled, deliveries } = await cluster(kind);
      const smtp = await smtpReceiver();
      await channel("ops", {
        kind: "email",
        url: smtp.url,
        from: "t@example.com",
        to: ["ops@example.com"],
        defaultEmail: true,
      });
      await job(1, { alarmEmails: ["nobody@example.com", "one@example.com"] });
      await raise("timedOut", 1, 2);
      startSender();
      await settled(3);
      const subjects = smtp.inbox.items.map(({ to, source }) => `${to} ${/^Subject: (.*)/m.exec(source)![1]}`);
      expect(subjects.sort()).toEqual([
        "one@example.com [Tickwheel] billing/job-1 timed out",
        "ops@example.com [Tickwheel] 2 jobs failing",
      ]);
      expect(await deliveries({ state: "ALARM_DELIVERY_STATE_FAILED" })).toMatchObject([
        { recipient: "nobody@example.com" },
      ]);
    });

    test("alarms that cannot be sent leave a record", async () => {
      const { api, channel, job, raise, startSender, stop, until, settled, deliveries, database, clock } =
        await cluster(kind);
      await channel("old", { url: (await httpReceiver()).url });
      await job(1, { alarmChannels: ["old"], alarmEmails: ["one@example.com"] });
      await raise("failed", 1);
      startSender(new ClusterSecret("another"));
      await settled(2);
      await until(async () => /another cluster secret/.test((await deliveries({ channel: "old" }))[0]?.error));
      await stop();
      await raise("failed", 1);
      await withAlarmLock(database, (trx) => collectAlarms(trx, clock.now()));
      await expect(api.deleteAlarmChannel({ name: "old" }, call)).rejects.toThrow("used by job 1");
      await database.db.deleteFrom("job").execute();
      await api.deleteAlarmChannel({ name: "old" }, call);
      expect(
        (await deliveries({ state: "ALARM_DELIVERY_STATE_FAILED" })).map(({ error }: any) => error).sort(),
      ).toEqual([
        "no email channel is marked as the default",
        "the channel was deleted",
        "the channel was deleted",
        "the job or its app names a channel that does not exist",
      ]);
    });
  });
});
