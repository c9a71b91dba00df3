import { setTimeout as sleep } from "node:timers/promises";
import { BlockStrategy } from "../../proto/gen/tickwheel/v1/job.js";
import type { CancelOutcome, EnqueueOutcome } from "../../proto/gen/tickwheel/v1/queue.js";
import { SECOND, toTimestamp } from "../../proto/time.js";
import { machineTime } from "./journal.js";
import type { Operator } from "./operator.js";
import type { Random } from "./random.js";
import { ALARMED, type PlannedJob, type Spec } from "./workload.js";

/** An entry as it was given, and what was said of it. Its parameter is unique, and its times are the database's. */
export interface GivenEntry {
  jobId: number;
  key: string;
  param: string;
  runAt: number;
  group: string;
  priority: number;
  expiresAt: number;
  replace: boolean;
  outcome: EnqueueOutcome;
  id: number;
  /** In machine time. */
  answeredAt: number;
}

export interface AnsweredCancel {
  jobId: number;
  key: string;
  outcome: CancelOutcome;
  id: number;
  answeredAt: number;
}

const JOBS: [app: string, spec: Spec][] = [
  ["east", { handler: "quick", blockStrategy: BlockStrategy.DISCARD_LATER, maxLateness: { seconds: 3 } }],
  ["west", { handler: "brief", blockStrategy: BlockStrategy.COVER_EARLY, maxConcurrency: 2 }],
  // Its runs are written ahead of their times.
  ["west", { handler: "quick", maxConcurrency: 200 }],
  ["north", { handler: "flaky", retry: { count: 1, delay: { seconds: 1 } } }],
  ["east", { handler: "stubborn", timeout: { seconds: 1 } }],
  ["legacy", { handler: "quick", blockStrategy: BlockStrategy.COVER_EARLY }],
  // These share their apps' limits with each other, and with the scheduled jobs that name them.
  ["east", { handler: "slow", limits: ["pool"] }],
  ["east", { handler: "flaky", limits: ["pace", "pool"], retry: { count: 1, delay: { seconds: 1 } } }],
  ["north", { handler: "brief", limits: ["pace"], maxConcurrency: 200 }],
  ["legacy", { handler: "quick", limits: ["pace", "pool"] }],
];
/** Past the time for which an owner holds entries in memory. */
const FURTHEST_MS = 12 * SECOND;
/** More than an owner keeps of one group. */
const LARGE_GROUP = 40;
/** More than a limit lets through at once. The calls between such bursts bring one entry, to keep the backlog small. */
const BURST = 10;

export function planQueueJobs(): PlannedJob[] {
  return JOBS.map(([app, spec], index) => ({
    id: 0,
    app,
    spec: { key: `queue-${index}`, ...ALARMED, ...spec },
    changes: [],
    queue: true,
  }));
}

/** The client of the queues: it adds, replaces, cancels and pauses, and notes what it was told. */
export class Producer {
  readonly entries: GivenEntry[] = [];
  readonly cancels: AnsweredCancel[] = [];
  #serial = 0;

  constructor(
    private readonly operator: Operator,
    readonly jobs: PlannedJob[],
    private readonly random: Random,
  ) {}

  async createJobs(): Promise<void> {
    for (const job of this.jobs) {
      const request = { app: job.app, spec: job.spec, requestId: job.spec.key };
      job.id = (await this.operator.insist((client, signal) => client.job.createJob(request, signal))).job
        ?.id as number;
    }
  }

  /** `pauseMs` is the mean time between two calls. */
  async meddle(pauseMs: number, over: AbortSignal): Promise<void> {
    const { operator, random } = this;
    while (this.jobs.length && !over.aborted) {
      await sleep(random.between(0, 2 * pauseMs));
      const [job, whim] = [random.of(this.jobs), random.fraction()];
      if (!operator.isFree) continue;
      void operator.track(whim < 0.7 ? this.#enqueue(job) : whim < 0.97 ? this.#cancel(job) : this.#pause(job));
    }
  }

  /** A pause that was not answered at its first try may come through at any later time. */
  async resumeAll(): Promise<void> {
    for (const { id: jobId } of this.jobs)
      await this.operator.insist((client, signal) => client.queue.resumeQueue({ jobId }, signal));
  }

  async #enqueue(job: PlannedJob): Promise<void> {
    const { random } = this;
    const isLarge = job.spec.handler === "quick" && job.app !== "legacy" && random.fraction() < 0.05;
    const usual = job.spec.limits ? (random.fraction() < 0.1 ? BURST : 1) : random.between(1, 4);
    const given = Array.from({ length: isLarge ? LARGE_GROUP : usual }, () => this.#draw(job, isLarge));
    const entries = given.map((entry) => ({
      ...entry,
      runAt: toTimestamp(entry.runAt),
      expiresAt: toTimestamp(entry.expiresAt),
    }));
    const request = { app: job.app, job: job.spec.key, entries, requestId: given[0]?.param };
    const { results } = await this.operator.insist((client, signal) => client.queue.enqueue(request, signal));
    for (const [index, { outcome, id }] of results.entries())
      this.entries.push({ ...(given[index] as GivenEntry), jobId: job.id, outcome, id, answeredAt: machineTime() });
    if (random.fraction() < 0.2) await this.#cancel(job);
  }

  #draw(job: PlannedJob, inLargeGroup: boolean): Omit<GivenEntry, "jobId" | "outcome" | "id" | "answeredAt"> {
    const { random } = this;
    const param = `e${++this.#serial}`;
    const key = random.of([param, param, "", this.#recentKey(job)]);
    const runAt = this.operator.now() + random.of([0, 0, random.between(-SECOND, FURTHEST_MS)]);
    return {
      key,
      param,
      runAt,
      group: inLargeGroup ? "large" : random.of(["", "", "a", "b"]),
      priority: random.of([0, 0, 0, 1, -1]),
      expiresAt: random.fraction() < 0.1 ? runAt + random.between(1, 3 * SECOND) : 0,
      replace: key !== "" && random.fraction() < 0.5,
    };
  }

  async #cancel(job: PlannedJob): Promise<void> {
    const request = { jobId: job.id, keys: [this.#recentKey(job)] };
    const { results } = await this.operator.insist((client, signal) => client.queue.cancel(request, signal));
    for (const result of results) this.cancels.push({ ...result, jobId: job.id, answeredAt: machineTime() });
  }

  async #pause({ id: jobId }: PlannedJob): Promise<void> {
    await this.operator.insist((client, signal) => client.queue.pauseQueue({ jobId }, signal));
    await sleep(this.random.between(0, 3 * SECOND));
    await this.operator.insist((client, signal) => client.queue.resumeQueue({ jobId }, signal));
  }

  #recentKey({ id }: PlannedJob): string {
    const recent = this.entries.slice(-40).filter(({ jobId, key }) => jobId === id && key);
    return this.random.of(recent.slice(-4))?.key ?? "never-given";
  }
}
