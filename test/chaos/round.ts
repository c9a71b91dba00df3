import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runStateToNumber } from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../proto/time.js";
import { type Database, openDatabase } from "../../sql/database.js";
import { check, type Verdict } from "./check/check.js";
import { type Evidence, readRuns } from "./check/evidence.js";
import { OPEN } from "./check/runs.js";
import { FAULTS, type FaultName, type Scene } from "./faults.js";
import { Director } from "./flows/director.js";
import { planFlowJobs } from "./flows/workload.js";
import { Holidays } from "./holidays.js";
import { machineTime, readJournals } from "./journal.js";
import { Operator } from "./operator.js";
import type { Strike } from "./plan.js";
import { Random } from "./random.js";
import { Site, type SiteOptions } from "./site/site.js";
import { planJobs, type WorkloadOptions } from "./workload.js";

export interface RoundOptions {
  seed: string;
  site: SiteOptions;
  workload: WorkloadOptions;
  /** Edits, stops and triggers go on meanwhile. */
  meddle?: boolean;
  /** Where the processes' output is kept. */
  logs?: string;
}

export interface Outcome extends Verdict {
  evidence: Evidence;
}

/** Starts a site and its jobs, lets `play` do its worst, waits until all is quiet, and checks what happened. */
export async function playRound(options: RoundOptions, play: (scene: Scene) => Promise<unknown>): Promise<Outcome> {
  const site = new Site(options.site);
  const operator = new Operator(site, planJobs(options.workload));
  const director = new Director(operator, options.workload.mixed ? planFlowJobs() : []);
  const holidays = new Holidays(operator);
  const scene: Scene = { site, operator, cutOff: new Set(), clockSteps: [] };
  const over = new AbortController();
  const { logs } = options;
  const keeping = logs ? setInterval(() => keepLogs(site, logs), 15 * SECOND) : undefined;
  try {
    await site.start();
    await holidays.create();
    await Promise.all([operator.createJobs(), director.createJobs()]);
    const meddling =
      options.meddle &&
      Promise.all([
        operator.meddle(new Random(`${options.seed} operator`), over.signal),
        holidays.meddle(new Random(`${options.seed} holidays`), over.signal),
        director.meddle(options.seed, over.signal),
      ]);
    await play(scene);
    over.abort();
    const finishing = Promise.resolve(meddling).then(() => Promise.all([operator.finish(), director.finish()]));
    const limitMs = 30 * SECOND + 3 * site.options.leaseMs;
    const recovered = await Promise.race([finishing.then(() => true), sleep(limitMs, false, { ref: false })]);
    if (!recovered) operator.gaveUp = true;
    const database = await openDatabase({ ...site.database, visiting: true });
    const evidence = await gather(scene, director, database).finally(() => database.close());
    const stuck = { count: 1, examples: [`calls went unanswered for ${limitMs / SECOND} s after the last fault`] };
    if (!recovered) return { timesDue: 0, breaches: { "no recovery": stuck }, evidence };
    return { ...check(evidence, mishapsOf(scene)), evidence };
  } finally {
    over.abort();
    await site.close();
    clearInterval(keeping);
    if (logs) keepLogs(site, logs);
  }
}

/** Gives the strikes that hit. One whose target is still busy with the last waits for it, unless the round is `over`. */
export async function strike(
  scene: Scene,
  plan: Strike[],
  over: AbortSignal,
  onStrike?: (strike: Strike) => void,
): Promise<FaultName[]> {
  const startedAt = machineTime();
  const turns = new Map<string, Promise<void>>();
  const hits: FaultName[] = [];
  for (const next of plan) {
    await sleep(Math.max(0, startedAt + next.atMs - machineTime()), undefined, { signal: over }).catch(() => {});
    const { target, inject } = FAULTS[next.name];
    const hit = async (): Promise<void> => {
      if (over.aborted) return;
      onStrike?.(next);
      if ((await inject(scene, next.index, next.ms)) !== false) hits.push(next.name);
    };
    const key = `${target} ${next.index}`;
    turns.set(key, (turns.get(key) ?? Promise.resolve()).then(hit));
  }
  await Promise.all(turns.values());
  return hits;
}

/** Waits until every quick job has started a time that is still ahead now. */
export async function untilCaughtUp({ site, operator }: Scene): Promise<void> {
  const now = operator.now();
  const behind = new Set(
    operator.jobs.filter(({ spec, calendar }) => spec.handler === "quick" && !calendar).map(({ id }) => id),
  );
  for (; behind.size; await sleep(SECOND / 4))
    for (const { jobId, scheduledAt } of readJournals(site.journals)) if (scheduledAt > now) behind.delete(jobId);
}

async function gather(
  { site, operator, cutOff, clockSteps }: Scene,
  director: Director,
  database: Database,
): Promise<Evidence> {
  const lastEnd = Math.max(...operator.jobs.map(({ changes }) => changes.at(-1)?.answeredAt ?? 0));
  await sleep(Math.max(0, lastEnd - operator.now()));
  if (!operator.gaveUp) await untilQuiet(database, machineTime() + 60 * SECOND + 3 * site.options.leaseMs);
  const lives = site.members.flatMap((member) => member.lives);
  const gone = lives.filter(
    ({ endedBy, child }) => endedBy === "SIGKILL" || /Stopped with \d+ results/.test(child.stderr),
  );
  const wallAhead = Date.now() - machineTime();
  return {
    jobs: operator.jobs,
    triggers: operator.triggers,
    flowJobs: director.jobs,
    flows: director.flows,
    runs: await readRuns(database),
    starts: readJournals(site.journals),
    gone: new Set([...cutOff, ...gone.map(({ name }) => name)]),
    databaseTime: (at) => at + wallAhead + (clockSteps.findLast((step) => step.at <= at)?.aheadMs ?? 0),
  };
}

async function untilQuiet({ db }: Database, deadline: number): Promise<void> {
  const posted = db.selectFrom("job_inbox").select("id").limit(1);
  const open = db.selectFrom("run").select("id").where("state", "in", OPEN.map(runStateToNumber)).limit(1);
  for (let quietLooks = 0; quietLooks < 2 && machineTime() < deadline; await sleep(SECOND))
    quietLooks = (await posted.executeTakeFirst()) || (await open.executeTakeFirst()) ? 0 : quietLooks + 1;
}

function mishapsOf({ site, operator }: Scene): string[] {
  const ours = site.members.filter((member) => member !== site.databaseServer);
  const crashes = ours.flatMap(({ crashed }) =>
    crashed.map(({ name, child }) => `${name} crashed: ${child.stderr.slice(-1500)}`),
  );
  const bugs = ours.flatMap(({ lives }) =>
    lives.flatMap(({ child }) => child.output.match(/^.*"msg":"Unexpected.*$/gm) ?? []),
  );
  return [...crashes, ...bugs, ...operator.surprises];
}

function keepLogs(site: Site, folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const { name, child } of site.members.flatMap(({ lives }) => lives))
    writeFileSync(join(folder, `${name}.log`), child.output);
}
