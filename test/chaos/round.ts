import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runStateToNumber } from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../proto/time.js";
import type { Database } from "../../sql/database.js";
import { ENDED_SHELVES } from "../../sql/tables/queue.js";
import { CarelessClients } from "./careless.js";
import type { Trouble } from "./check/calm.js";
import { OPEN } from "./check/cases.js";
import { check, type Verdict } from "./check/check.js";
import type { Evidence, Stored } from "./check/evidence.js";
import { readStored } from "./check/stored.js";
import { FAULTS, type Hit, type Scene } from "./faults.js";
import { Director } from "./flows/director.js";
import { planFlowJobs } from "./flows/workload.js";
import { mishapsIn, seenIn } from "./gather.js";
import { Holidays } from "./holidays.js";
import { machineTime, parseJournals } from "./journal.js";
import { Operator } from "./operator.js";
import type { Strike } from "./plan.js";
import { Producer, planQueueJobs } from "./producer.js";
import { Random } from "./random.js";
import { SecretKeeper } from "./secrets.js";
import { membersOf, type Stage } from "./stage.js";
import { watchStalls } from "./stalls.js";
import { planJobs, type WorkloadOptions } from "./workload.js";

export interface RoundOptions {
  seed: string;
  site: Stage;
  workload: WorkloadOptions;
  /** Edits, stops and triggers go on meanwhile. */
  meddle?: boolean;
  /** Where the processes' output is kept. */
  logs?: string;
}

export interface Outcome extends Verdict {
  evidence: Evidence;
  hits: Hit[];
  stalls: Trouble[];
}

/** Starts a site and its jobs, lets `play` do its worst, waits until all is quiet, and checks what happened. */
export async function playRound(options: RoundOptions, play: (scene: Scene) => Promise<unknown>): Promise<Outcome> {
  const { site } = options;
  const { seed, workload } = options;
  const choice = new Random(`${seed} workload`);
  const { share = 1, keeps = () => choice.fraction() < share } = workload;
  const operator = new Operator(site, planJobs({ ...workload, keeps }, choice));
  const director = new Director(operator, workload.mixed ? planFlowJobs(share).filter(keeps) : []);
  const careless = new CarelessClients(operator, new Random(`${seed} careless`));
  const producing = new Random(`${seed} producer`);
  const keepsQueue = workload.keeps ?? (() => producing.fraction() < Math.max(share, 0.5));
  const queueJobs = planQueueJobs().filter(
    (job) => workload.mixed && (workload.http || job.app !== "legacy") && keepsQueue(job),
  );
  const producer = new Producer(operator, queueJobs, producing);
  const pauseMs = SECOND / share;
  const holidays = new Holidays(operator);
  const keeper = new SecretKeeper(operator);
  const scene: Scene = { site, operator, hits: [], pauses: [], stalls: [], cutOff: new Map(), clockSteps: [] };
  const over = new AbortController();
  const { logs } = options;
  const keeping = logs ? setInterval(() => keepLogs(site, logs), 15 * SECOND) : undefined;
  const stopWatching = site.steady ? undefined : watchStalls(site, scene.stalls);
  try {
    await site.start();
    await holidays.create();
    if (workload.mixed) await Promise.all([operator.createLimits(), keeper.create()]);
    await Promise.all([operator.createJobs(), director.createJobs(), producer.createJobs()]);
    const meddling =
      options.meddle &&
      Promise.all([
        operator.meddle(new Random(`${seed} operator`), pauseMs / 5, over.signal),
        holidays.meddle(new Random(`${seed} holidays`), over.signal),
        director.meddle(seed, pauseMs, over.signal),
        producer.meddle(pauseMs / 10, over.signal),
        keeper.meddle(new Random(`${seed} secrets`), over.signal),
        careless.meddle(pauseMs / 4, over.signal),
      ]);
    await play(scene);
    over.abort();
    const finishing = Promise.resolve(meddling).then(() => Promise.all([operator.finish(), director.finish()]));
    const limitMs = 30 * SECOND + 3 * site.options.leaseMs;
    const recovered = await Promise.race([finishing.then(() => true), sleep(limitMs, false, { ref: false })]);
    if (!recovered) operator.gaveUp = true;
    const evidence: Evidence = {
      ...(await readWhenQuiet(scene, producer)),
      ...seenIn(scene),
      jobs: operator.jobs,
      triggers: operator.triggers,
      reruns: careless.reruns,
      kills: careless.kills,
      drains: careless.drains,
      flowJobs: director.jobs,
      flows: director.flows,
      queueJobs,
      givenEntries: producer.entries,
      cancels: producer.cancels,
    };
    const stuck = { count: 1, examples: [`calls went unanswered for ${limitMs / SECOND} s after the last fault`] };
    if (!recovered)
      return { timesDue: 0, breaches: { "no recovery": stuck }, evidence, hits: scene.hits, stalls: scene.stalls };
    return { ...check(evidence, mishapsIn(scene)), evidence, hits: scene.hits, stalls: scene.stalls };
  } finally {
    over.abort();
    stopWatching?.();
    await site.close();
    clearInterval(keeping);
    if (logs) keepLogs(site, logs);
  }
}

/** Notes the strikes that hit in the scene. One whose target is still busy with the last waits for it, unless the round is `over`. */
export async function strike(
  scene: Scene,
  plan: Strike[],
  over: AbortSignal,
  onStrike?: (strike: Strike) => void,
): Promise<void> {
  const startedAt = machineTime();
  const turns = new Map<string, Promise<void>>();
  for (const next of plan) {
    await sleep(Math.max(0, startedAt + next.atMs - machineTime()), undefined, { signal: over }).catch(() => {});
    const { target, inject } = FAULTS[next.name];
    const hit = async (): Promise<void> => {
      if (over.aborted) return;
      onStrike?.(next);
      const [{ name, index, ms }, from] = [next, machineTime()];
      if ((await inject(scene, index, ms)) !== false) scene.hits.push({ name, index, from, until: machineTime() });
    };
    const key = `${target} ${next.index}`;
    turns.set(key, (turns.get(key) ?? Promise.resolve()).then(hit));
  }
  await Promise.all(turns.values());
}

/** Waits until every quick job has started a time that is still ahead now. */
export async function untilCaughtUp({ site, operator }: Scene): Promise<void> {
  const now = operator.now();
  const behind = new Set(
    operator.jobs.filter(({ spec, calendar }) => spec.handler === "quick" && !calendar).map(({ id }) => id),
  );
  for (; behind.size; await sleep(SECOND / 4))
    for (const { jobId, scheduledAt } of parseJournals(site.readJournals()).starts)
      if (scheduledAt > now) behind.delete(jobId);
}

/** Waits until every schedule has ended and, unless the cluster is stuck, every run. */
async function readWhenQuiet({ site, operator }: Scene, producer: Producer): Promise<Stored> {
  const lastEnd = Math.max(...operator.jobs.map(({ changes }) => changes.at(-1)?.answeredAt ?? 0));
  await sleep(Math.max(0, lastEnd - operator.now()));
  const database = await site.visitDatabase();
  try {
    if (!operator.gaveUp) await untilQuiet(database, producer, 60 * SECOND + 3 * site.options.leaseMs);
    return await readStored(database);
  } finally {
    await database.close();
  }
}

/** A long round brings more work than its limits let through, so `patienceMs` counts from when the backlog last shrank. */
async function untilQuiet({ db }: Database, producer: Producer, patienceMs: number): Promise<void> {
  const posted = db.selectFrom("job_inbox").select("id").limit(1);
  const open = db.selectFrom("run").select("id").where("state", "in", OPEN.map(runStateToNumber));
  const pending = db.selectFrom("queue_entry").select("id").where("shelf", "<", ENDED_SHELVES);
  const paused = db.selectFrom("queue").select("job_id").where("paused", "=", 1).limit(1);
  let fewest = { left: Number.POSITIVE_INFINITY, at: machineTime() };
  for (let quietLooks = 0; quietLooks < 2 && machineTime() < fewest.at + patienceMs; await sleep(SECOND)) {
    if (await paused.executeTakeFirst()) await producer.resumeAll();
    const anyPosted = await posted.executeTakeFirst();
    const left = (await pending.execute()).length + (await open.execute()).length;
    if (left < fewest.left) fewest = { left, at: machineTime() };
    quietLooks = anyPosted || left ? 0 : quietLooks + 1;
  }
}

function keepLogs(site: Stage, folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const { name, child } of membersOf(site).flatMap(({ lives }) => lives))
    writeFileSync(join(folder, `${name}.log`), child.output);
}
