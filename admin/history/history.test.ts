import fc from "fast-check";
import { pino } from "pino";
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import {
  GetRunCountsRequest,
  ListRunsRequest,
  Period,
  PurgeRunsRequest,
  type Run,
  RunState,
  runStateFromJSON,
} from "../../proto/gen/tickwheel/v1/run.js";
import { DAY, HOUR, MINUTE } from "../../proto/time.js";
import { deleteMany, insertMany, updateMany } from "../../sql/batch.js";
import { type Database, openDatabase } from "../../sql/database.js";
import { deleteJobMinutes, jobMinuteKey } from "../../sql/history/leftovers.js";
import { minuteOf } from "../../sql/history/query.js";
import type { RunRow } from "../../sql/tables/runs.js";
import { DATABASE_KINDS, hasDatabase, type ScratchDatabase, scratchDatabase } from "../../test/support/databases.js";
import { ManualClock } from "../../test/support/manual-clock.js";
import { detailRow, openRow, runRow, storeRuns } from "../../test/support/stored-runs.js";
import { History } from "./history.js";
import { Retention } from "./retention.js";
import { toRun } from "./run-view.js";

const NOW = Date.parse("2030-01-01T00:00:30.500Z");
const LISTED_BEFORE = NOW - 3000;
const TABLES = "run run_detail open_run unsuccessful_run job_minute run_count executor request audit".split(" ");
const log = pino({ level: "silent" });
const iso = (time?: number) => (time === undefined ? undefined : new Date(time).toISOString());
const app = (id: number) => ({ id, name: `app${id}` });
const apps: any = { byId: async (id: number) => app(id) };
const range = (length: number) => Array.from({ length }, (_, index) => index);

function call({ appId = 0, visible = undefined as number[] | undefined, signal = new AbortController().signal } = {}) {
  const caller = { name: "pat", administrator: !visible, visibleAppIds: visible };
  const credentials = { address: "127.0.0.1" };
  return { method: { name: "PurgeRuns" }, caller, credentials, app: appId ? app(appId) : undefined, signal } as any;
}

test.each([
  [{ state: 1, due_at: NOW + 1, executor_id: 1 }, RunState.SCHEDULED],
  [{ state: 1, due_at: NOW, executor_id: 1 }, RunState.RUNNING],
  [{ state: 1, due_at: NOW }, RunState.WAITING],
  [{ state: 1, due_at: NOW - 9, retry_at: NOW + 1 }, RunState.SCHEDULED],
  [{ state: 2, due_at: NOW, executor_id: 1 }, RunState.WAITING],
])("%o is shown as %s", (given, state) => {
  const run = toRun(runRow({ id: 1, ...given }), { now: NOW, app: "", job: undefined, executor: "", listed: true });
  expect(run).toMatchObject({ state, handlerStillRunning: false });
});

for (const kind of DATABASE_KINDS) {
  describe.skipIf(!hasDatabase(kind))(kind, { timeout: 120_000 }, () => {
    let scratch: ScratchDatabase;
    let database: Database;
    let clock: ManualClock;
    let history: History;

    beforeAll(async () => {
      scratch = await scratchDatabase(kind);
      database = await openDatabase(scratch);
      await database.db.updateTable("partition_lock").set({ listed_before: LISTED_BEFORE }).execute();
    }, 60_000);
    afterAll(async () => {
      await database.close();
      await scratch.drop();
    }, 60_000);
    beforeEach(async () => {
      for (const table of TABLES) await database.db.deleteFrom(table as any).execute();
      clock = new ManualClock(iso(NOW));
      history = new History({ database, apps, clock, log });
    }, 60_000);

    const store = (rows: RunRow[]) => storeRuns(database, rows, LISTED_BEFORE);
    const column = async (table: any, name: any) =>
      (await database.db.selectFrom(table).select(name).orderBy(name).execute()).map((row: any) => row[name]);
    const list = (request: Partial<ListRunsRequest>, by = call()) =>
      history.handlers.listRuns(ListRunsRequest.fromPartial(request), by);
    const purge = (request: Partial<PurgeRunsRequest>, by = call()) =>
      history.handlers.purgeRuns(PurgeRunsRequest.fromPartial(request), by);
    const retain = async (retention = new Retention({ database, retentionMs: DAY, clock, log })) => {
      while (!(await retention.takeTurn()));
      return retention;
    };
    const executor = (id: number, ended_at: number) => {
      return { id, app_id: 1, instance_id: "", name: `e${id}`, details: "{}", registered_at: 1, ended_at };
    };

    test("a run comes with its names and details, and only alone with its log", async () => {
      const row = runRow({ id: 1, due_at: NOW - HOUR, state: 9, executor_id: 7, shard_total: 0 });
      await store([row, runRow({ ...row, id: 2, attempt: 2 }), runRow({ id: 3, due_at: row.due_at })]);
      await insertMany(database, "executor", [executor(7, 0)]);
      await insertMany(database, "open_run", [openRow(1)]);
      await insertMany(database, "run_detail", [
        detailRow({ run_id: 1, param: "", message: "gone", log_tail: "结束", late_state: 4, late_message: "ok" }),
      ]);
      const { run } = await history.handlers.getRun({ id: 1 }, call());
      expect(run).toMatchObject({ app: "app1", executor: "e7", param: "", message: "gone", logTail: "结束" });
      expect(run).toMatchObject({
        shardTotal: 1,
        handlerStillRunning: true,
        lateResult: { state: RunState.SUCCEEDED },
      });
      expect(await history.firing(row)).toMatchObject([{ id: 1, logTail: "", message: "gone" }, { id: 2 }]);
      await expect(history.handlers.getRun({ id: 4 }, call())).rejects.toMatchObject({ reason: "RUN_NOT_FOUND" });
      await expect(list({ pageToken: "nonsense" })).rejects.toMatchObject({ reason: "FIELD_MALFORMED" });
    });

    test("every filter and page size gives what a plain filter gives", async () => {
      // Sparse days, a busy last minute, and two seconds that are fuller than one query reads.
      const firing = fc.record({
        age: fc.oneof(...[40 * DAY, 2 * HOUR, 2 * MINUTE, 5000].map((max) => fc.integer({ min: -4000, max }))),
        job: fc.oneof(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 400 })),
        moved: fc.nat(9),
        runs: fc.array(
          fc.record({ state: fc.oneof(fc.constant(4), fc.integer({ min: 1, max: 10 })), pick: fc.nat(3) }),
          {
            minLength: 1,
            maxLength: 3,
          },
        ),
      });
      const rows: RunRow[] = [];
      const add = (row: Partial<RunRow> & { due_at: number }) => rows.push(runRow({ id: rows.length + 1, ...row }));
      for (const { age, job, moved, runs } of fc.sample(firing, { seed: 5, numRuns: 900, unbiased: true })) {
        const shared = { due_at: NOW - age, job_id: job, app_id: ((job + (moved ? 0 : 1)) % 4) + 1 };
        const firing_id = rows.length + 1;
        for (const [shard, { state, pick }] of runs.entries()) {
          add({ ...shared, firing_id, shard, state, executor_id: pick % 2, retry_at: pick === 2 ? NOW + 1 : 0 });
        }
      }
      for (const n of range(7000)) {
        add({ due_at: NOW - 10_500 - (n < 3500 ? 0 : 12_000) + (n % 3), job_id: 1000 + (n % 700), app_id: 5 });
      }
      // Many jobs that each fire once a minute.
      for (const n of range(360)) {
        add({ due_at: NOW - Math.floor(n / 120) * MINUTE - (n % 4) * 1000, job_id: 2000 + (n % 120), app_id: 7 });
      }
      await store(rows);
      const shown = rows
        .filter((row) => row.due_at <= NOW)
        .sort((a, b) => b.due_at - a.due_at || b.id - a.id)
        .map((row) => ({ ...row, shown: toRun(row, { now: NOW, app: "", job: undefined, executor: "" }).state }));

      const maybe = <T>(value: fc.Arbitrary<T>, freq = 2) =>
        fc.oneof({ arbitrary: fc.constant(undefined), weight: freq - 1 }, { arbitrary: value, weight: 1 });
      const someRun = fc.nat(1800).map((index) => rows[index]!);
      const filters = fc.record({
        appId: maybe(fc.integer({ min: 1, max: 7 }), 3),
        visible: maybe(fc.subarray([1, 2, 3, 4, 5, 7]), 3),
        job: maybe(someRun, 3),
        firing: maybe(someRun, 10),
        states: maybe(fc.uniqueArray(fc.oneof(fc.constant(4), fc.integer({ min: 1, max: 10 })), { maxLength: 4 })),
        since: maybe(someRun, 4),
        until: maybe(someRun, 3),
        pageSize: fc.constantFrom(1, 7, 50, 300),
      });
      const property = fc.asyncProperty(filters, async ({ appId, visible, job, firing, since, until, ...more }) => {
        const states = (more.states ?? []).map(runStateFromJSON);
        const jobId = job && (firing ?? job).job_id;
        const expected = shown.filter(
          (row) =>
            (appId ? row.app_id === appId : !visible || visible.includes(row.app_id)) &&
            (!jobId || row.job_id === jobId) &&
            (!firing || row.firing_id === firing.firing_id) &&
            (!states.length || states.includes(row.shown)) &&
            row.due_at >= (since?.due_at ?? 0) &&
            row.due_at < (until?.due_at ?? Infinity),
        );
        const request = { app: appId ? `app${appId}` : "", jobId, firingId: firing?.firing_id, states };
        const times = { since: iso(since?.due_at), until: iso(until?.due_at) };
        const { pageSize } = more;
        let pageToken = "";
        for (let start = 0; start === 0 || (pageToken && start < 4 * pageSize); start += pageSize) {
          const page = await list({ ...request, ...times, pageSize, pageToken }, call({ appId, visible }));
          expect(page.runs.map((run) => run.id)).toEqual(expected.slice(start, start + pageSize).map((row) => row.id));
          expect(page.nextPageToken !== "").toBe(expected.length > start + pageSize);
          pageToken = page.nextPageToken;
        }
      });
      const whole = { visible: undefined, job: undefined, firing: undefined, since: undefined, until: undefined };
      const examples = [1, 5].map((appId): [any] => [{ ...whole, appId, states: [], pageSize: 1000 }]);
      await fc.assert(property, { seed: 11, numRuns: 150, unbiased: true, examples });
    });

    test("an offset leaves runs out, and a total too large to count comes from the counts", async () => {
      const rows = range(5400).map((index) =>
        runRow({ id: index + 1, due_at: NOW - index * MINUTE, state: index % 100 ? 4 : 5 }),
      );
      await store([...rows, runRow({ id: 9000, due_at: NOW, app_id: 2, job_id: 2 })]);
      const counted = (request: Partial<ListRunsRequest>) =>
        list({ app: "app1", pageSize: 2, withTotal: true, ...request }, call({ appId: 1 }));
      expect(await counted({ offset: 3 })).toMatchObject({ runs: [{ id: 4 }, { id: 5 }], total: 5400 });
      expect(await counted({ states: [RunState.FAILED], offset: 54 })).toMatchObject({ runs: [], total: 54 });
      expect(await counted({ states: [RunState.SUCCEEDED] })).toMatchObject({ total: 5346 });
      expect(await counted({ jobId: 1, offset: 5100 })).toMatchObject({ runs: [{ id: 5101 }, {}], total: 5103 });
      await database.db.deleteFrom("run").where("id", ">", 5200).execute();
      expect(await counted({})).toMatchObject({ total: 5200 });
    });

    test("counts add up the apps that the caller sees", async () => {
      await store([
        runRow({ id: 1, due_at: NOW }),
        runRow({ id: 2, due_at: NOW, app_id: 2, state: 5 }),
        runRow({ id: 3, due_at: NOW - 59 * MINUTE, state: 6 }),
        runRow({ id: 4, due_at: NOW - 60 * MINUTE }),
      ]);
      await database.db
        .updateTable("run_count")
        .set((eb) => ({ lateness_runs: 2, lateness_sum: eb("app_id", "*", 5), lateness_max: eb("app_id", "*", 4) }))
        .execute();
      const counts = async (request: Partial<GetRunCountsRequest>, by = call()) =>
        (await history.handlers.getRunCounts(GetRunCountsRequest.fromPartial(request), by)).counts;
      expect(await counts({})).toMatchObject([
        { start: "2029-12-31T23:01:00.000Z", timedOut: 1 },
        { start: "2030-01-01T00:00:00.000Z", succeeded: 1, failed: 1, meanLatenessMs: 3.75, maxLatenessMs: 8 },
      ]);
      expect(await counts({ period: Period.DAY }, call({ visible: [1] }))).toMatchObject([
        { start: "2029-12-31T00:00:00.000Z", succeeded: 1, timedOut: 1 },
        { succeeded: 1, failed: 0 },
      ]);
      await store([runRow({ id: 5, due_at: NOW, app_id: 33 })]);
      expect((await counts({ period: Period.DAY })).at(-1)).toMatchObject({ succeeded: 2, failed: 1 });
      expect((await counts({}, call({ visible: [1] }))).at(-1)).toMatchObject({ succeeded: 1, failed: 0 });
      expect(await counts({}, call({ visible: [] }))).toEqual([]);
      await expect(counts({ since: iso(NOW - 4 * DAY) })).rejects.toMatchObject({ reason: "TOO_MANY_PERIODS" });
    });

    test("watchers get each run that ends once, however old, and share their reading", async () => {
      const old = runRow({ id: 1, due_at: NOW - HOUR, state: 3 });
      await store([old, runRow({ id: 2, due_at: NOW - 500 })]);
      const stop = new AbortController();
      const got: Run[][] = [[], []];
      const waits = vi.spyOn(clock, "after");
      const watching = got.map(async (runs) => {
        const by = call({ visible: [1], signal: stop.signal });
        for await (const batch of history.handlers.watchRuns({ app: "", jobId: 0 }, by)) runs.push(...batch.runs);
      });
      const polled = (times: number) => expect.poll(() => waits.mock.calls.length, { timeout: 20_000 }).toBe(times);
      await polled(1);
      await updateMany(database, "run", "id", [{ id: 1, state: 5, ended_at: NOW + 1 }]);
      await deleteMany(database, "open_run", "run_id", [1]);
      await store([
        runRow({ ...old, id: 3, attempt: 2, state: 4, ended_at: NOW + 2 }),
        runRow({ id: 4, due_at: NOW + 100 }),
        runRow({ id: 5, due_at: NOW + 100, app_id: 2 }),
      ]);
      for (const times of [2, 3]) {
        await clock.advance(1000);
        await polled(times);
      }
      stop.abort();
      await Promise.all(watching);
      for (const runs of got) expect(runs.map((run) => run.id)).toEqual([1, 3, 4]);
    });

    /** Firing 1 has an open shard, 3 a retry ahead and 5 a handler that goes on. */
    async function storeOpenFirings(due_at: number) {
      await store([
        runRow({ id: 1, due_at, executor_id: 1 }),
        runRow({ id: 2, due_at, firing_id: 1, shard: 1, state: 3 }),
        runRow({ id: 3, due_at, state: 5 }),
        runRow({ id: 4, due_at, firing_id: 3, attempt: 2, state: 1, retry_at: NOW + HOUR }),
        runRow({ id: 5, due_at, state: 6 }),
      ]);
      await insertMany(database, "open_run", [openRow(5)]);
    }

    test.each([
      ["every app", {}, 0, []],
      ["an app", { app: "app1" }, 1, [8]],
      ["a job", { jobId: 1 }, 1, [7, 8]],
    ])("purging %s spares open firings and runs ahead, and is audited", async (_, request, appId, spared) => {
      await storeOpenFirings(NOW - HOUR);
      await store([
        runRow({ id: 6, due_at: NOW - 2 * HOUR, state: 5 }),
        runRow({ id: 7, due_at: NOW - HOUR, job_id: 2 }),
        runRow({ id: 8, due_at: NOW - HOUR, job_id: 3, app_id: 2 }),
        runRow({ id: 9, due_at: NOW - 1 }),
        runRow({ id: 10, due_at: NOW - 1, firing_id: 9, shard: 1, state: 1 }),
        runRow({ id: 11, due_at: NOW - 1 }),
        runRow({ id: 12, due_at: NOW + 1, state: 7 }),
      ]);
      await insertMany(database, "run_detail", [detailRow({ run_id: 3 }), detailRow({ run_id: 6 })]);
      const { deleted } = await purge({ ...request, before: iso(NOW + DAY) }, call({ appId }));
      expect(deleted).toBe(4 - spared.length);
      expect(await column("run", "id")).toEqual([1, 2, 3, 4, 5, ...spared, 9, 10, 12]);
      expect(await column("run_detail", "run_id")).toEqual([3]);
      expect(await column("unsuccessful_run", "run_id")).toEqual([3, 5, 12]);
      expect(await column("job_minute", "job_id")).toEqual([1, 1, ...spared.map((id) => id - 5)]);
      expect((await list({ jobId: 1 })).runs.map((run) => run.id)).toEqual([10, 9, 5, 4, 3, 2, 1]);
      expect(await database.db.selectFrom("audit").selectAll().execute()).toMatchObject([
        { actor: "pat", action: "PurgeRuns", app_id: appId },
      ]);
    });

    test("a purge needs a time, and an app unless an administrator asks", async () => {
      await expect(purge({})).rejects.toMatchObject({ reason: "FIELD_REQUIRED" });
      await expect(purge({ before: iso(NOW) }, call({ visible: [1] }))).rejects.toMatchObject({
        code: "PERMISSION_DENIED",
      });
    });

    test("old minutes go for apps of every size, and small apps share their statements", async () => {
      const old = minuteOf(NOW - 2 * DAY);
      const minutesOf = (app_id: number, count: number, first = old) =>
        range(count).map((n) => {
          const seconds = { first_second: 0, last_second: 59, may_succeed: 1 };
          return { app_id, job_id: app_id * 10 + (n % 7), minute: first - Math.floor(n / 7), ...seconds };
        });
      const large = [3, 4, 200, 201, 900_000];
      const small = range(500).filter((id) => !large.includes(id));
      await insertMany(database, "job_minute", [
        ...large.flatMap((id, index) => minutesOf(id, 999 + index)),
        ...small.flatMap((id) => minutesOf(id, 2)),
        ...minutesOf(5, 1, minuteOf(NOW)),
      ]);
      const kept = new Set([jobMinuteKey(40, old), jobMinuteKey(4991, old)]);
      let pages = 0;
      for await (const _ of deleteJobMinutes(database, {}, NOW - DAY, NOW, kept)) pages++;
      expect(await column("job_minute", "job_id")).toEqual([40, 50, 4991]);
      expect(pages).toBeLessThan(20);
    });

    test("retention on two admins leaves only what is young or open, and takes the rest once it has closed", async () => {
      const old = NOW - 2 * DAY;
      await storeOpenFirings(old);
      await store([
        runRow({ id: 6, due_at: NOW - DAY, job_id: 2, executor_id: 3 }),
        runRow({ id: 7, due_at: NOW - 31 * DAY, app_id: 9, state: 9, executor_id: 2 }),
        ...range(12_000).map((n) =>
          runRow({ id: 100 + n, due_at: old + (n < 11_000 ? 0 : n), job_id: 1 + (n % 1500) }),
        ),
      ]);
      await insertMany(database, "run_detail", [detailRow({ run_id: 6 }), detailRow({ run_id: 12_000 })]);
      await insertMany(database, "executor", [
        executor(1, old),
        executor(2, old),
        executor(3, NOW - DAY),
        executor(4, 0),
      ]);
      const request = (at: number) => ({ app_id: 1, action: "a", request_id: `${at}`, result_id: 1, at });
      await insertMany(database, "request", [request(NOW - DAY - 1), request(NOW - HOUR)]);

      const [retention] = await Promise.all(kind === "sqlite" ? [retain()] : [retain(), retain()]);
      expect(await column("run", "id")).toEqual([1, 2, 3, 4, 5, 6]);
      expect(await column("run_detail", "run_id")).toEqual([6]);
      expect(await column("unsuccessful_run", "run_id")).toEqual([3, 5]);
      expect(await column("job_minute", "job_id")).toEqual([1, 2]);
      expect(await column("executor", "id")).toEqual([1, 3, 4]);
      expect(await column("request", "at")).toEqual([NOW - HOUR]);
      const ancient = database.db.selectFrom("run_count").select("period").where("app_id", "=", 9);
      expect(await ancient.orderBy("period").execute()).toEqual([{ period: -DAY }, { period: DAY }]);

      await database.db.updateTable("run").set({ state: 4 }).where("state", "<", 4).execute();
      await database.db.deleteFrom("open_run").execute();
      await clock.advance(3 * MINUTE);
      await retain(retention);
      for (const table of ["run_detail", "unsuccessful_run"]) expect(await column(table, "run_id")).toEqual([]);
      expect(await column("run", "id")).toEqual([]);
      expect(await column("job_minute", "job_id")).toEqual([]);
      expect(await column("executor", "id")).toEqual([4]);
    });
  });
}
