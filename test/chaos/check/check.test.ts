import { describe, expect, it } from "vitest";
import { BlockStrategy } from "../../../proto/gen/tickwheel/v1/job.js";
import { Origin, RunReason, RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import { FAULTS, type FaultName } from "../faults.js";
import type { Start } from "../journal.js";
import { planFaults } from "../plan.js";
import { Random } from "../random.js";
import type { Change, PlannedJob } from "../workload.js";
import { check } from "./check.js";
import type { Breach, Evidence, StoredRun } from "./evidence.js";

const change = (kind: Change["kind"], at: number): Change => ({
  kind,
  sentAt: at,
  answeredAt: at,
  answeredAtMachine: at,
});

/** A serial job that fired at 1, 2 and 3 s, and its child. Runs 1 to 3 are the job's, and 11 to 13 the child's. */
function soundRound() {
  const child: PlannedJob = { id: 2, app: "east", spec: { blockStrategy: BlockStrategy.PARALLEL }, changes: [] };
  const changes = [change("start", 500), change("stop", 3500)];
  const job: PlannedJob = { id: 1, app: "east", spec: {}, phase: 0, child, changes };
  const evidence: Evidence = {
    jobs: [job, child],
    triggers: [],
    flowJobs: [],
    flows: [],
    starts: [],
    runs: [],
    gone: new Set(),
    databaseTime: (at) => at,
  };
  const add = (id: number, jobId: number, dueAt: number, origin: Origin = Origin.SCHEDULE, originId = 0) => {
    const place = { jobId, shard: 0, attempt: 1 };
    const ending = { state: RunState.SUCCEEDED, reason: RunReason.UNSPECIFIED, executor: "a", param: null };
    const rest = { shardTotal: 1, missedLastAt: 0, missedCount: 0, hasLateResult: false };
    evidence.runs.push({ id, firingId: id, dueAt, origin, originId, ...place, ...ending, ...rest });
    const times = { scheduledAt: dueAt, at: dueAt, endedAt: dueAt + 10 };
    evidence.starts.push({ runId: id, ...place, ...times, param: "v0", life: "a.1", ending: "succeeded" });
  };
  for (const id of [1, 2, 3]) {
    add(id, 1, id * 1000);
    add(10 + id, 2, id * 1000 + 20, Origin.PARENT, id);
  }
  const run = (id: number) => evidence.runs.find((each) => each.id === id) as StoredRun;
  const start = (id: number) => evidence.starts.find(({ runId }) => runId === id) as Start;
  const drop = <T>(items: T[], item: T) => items.splice(items.indexOf(item), 1);
  return { evidence, job, child, add, run, start, drop };
}

type Round = ReturnType<typeof soundRound>;

const FORGERIES: [Breach, string, (round: Round) => unknown][] = [
  [
    "unaccounted for",
    "a time without a trace",
    (r) => [r.drop(r.evidence.runs, r.run(2)), r.drop(r.evidence.starts, r.start(2))],
  ],
  ["unaccounted for", "a success that never started", (r) => r.drop(r.evidence.starts, r.start(2))],
  ["unaccounted for", "a start without a record", (r) => r.drop(r.evidence.runs, r.run(12))],
  ["started twice", "one id on two executors", (r) => r.evidence.starts.push({ ...r.start(12), life: "b.1" })],
  ["started twice", "one time under two ids", (r) => r.add(4, 1, 2000)],
  ["left open", "a run that never ends", (r) => Object.assign(r.run(2), { state: RunState.RUNNING })],
  ["started early", "a start before its time", (r) => Object.assign(r.start(2), { at: 1900 })],
  ["wrong record", "a failure stored as a success", (r) => Object.assign(r.start(2), { ending: "failed" })],
  ["lost without cause", "a loss on a living executor", (r) => Object.assign(r.run(12), { state: RunState.LOST })],
  ["acknowledged but absent", "a trigger", (r) => r.evidence.triggers.push({ jobId: 1, param: "m1", runId: 9 })],
  ["acknowledged but absent", "an edit", (r) => r.job.changes.push({ ...change("edit", 2500), version: 1 })],
  ["ran after its stop", "a later time", (r) => r.add(4, 1, 4000)],
  [
    "ran after its stop",
    "a backlog",
    (r) => [2, 3].map((id) => Object.assign(r.start(id), { at: id * 2000, endedAt: id * 2000 })),
  ],
  ["block strategy", "an overlap", (r) => Object.assign(r.start(1), { endedAt: 2500 })],
  [
    "retries",
    "a retry that is owed",
    (r) => [Object.assign(r.child.spec, { retry: { count: 1 } }), Object.assign(r.run(12), { state: RunState.FAILED })],
  ],
  ["shards", "a missing shard", (r) => Object.assign(r.run(2), { shardTotal: 2 })],
  ["shards", "a fixed number that is not kept", (r) => Object.assign(r.job.spec, { shards: 2 })],
  [
    "labels",
    "an executor in another zone",
    (r) => [Object.assign(r.job.spec, { labels: ["zone=0"] }), Object.assign(r.start(2), { life: "executor-1.1" })],
  ],
  ["ran after its stop", "a time on a holiday", (r) => r.job.changes.splice(1, 1, change("end", 2500))],
  ["children", "a child that fires twice", (r) => r.add(14, 2, 2030, Origin.PARENT, 2)],
];

describe("the checker", () => {
  it("passes a sound round", () => {
    expect(check(soundRound().evidence)).toEqual({ timesDue: 3, breaches: {} });
  });

  it.each(FORGERIES)("reports %s for %s", (breach, _what, forge) => {
    const round = soundRound();
    forge(round);
    expect(Object.keys(check(round.evidence).breaches)).toContain(breach);
  });
});

it("plans the same faults from the same seed, and every kind in ten minutes", () => {
  const names = Object.keys(FAULTS) as FaultName[];
  const site = { admins: 3, executors: 3, httpExecutors: 2, leaseMs: 30_000 };
  const plan = (seed: string) => planFaults(new Random(seed), names, site, 600_000, 2000);
  expect(plan("1")).toEqual(plan("1"));
  expect(plan("1")).not.toEqual(plan("2"));
  expect(new Set(plan("1").map(({ name }) => name))).toEqual(new Set(names));
});
