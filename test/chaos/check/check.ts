// The checker. It shares no logic with the scheduler, and believes the database only where executors and clients agree.
import { groupBy } from "../../../admin/base/group-by.js";
import { Origin } from "../../../proto/gen/tickwheel/v1/run.js";
import type { Breach, Evidence, Report } from "./evidence.js";
import { checkFlows } from "./flows.js";
import { checkBlocking, checkChildren, checkFirings, checkPlacement } from "./policies.js";
import { checkRun, checkStartedOnce } from "./runs.js";
import { checkEdits, checkSchedule } from "./schedule.js";

const EXAMPLES = 4;

export interface Verdict {
  timesDue: number;
  /** Empty when every promise was kept. */
  breaches: Partial<Record<Breach, { count: number; examples: string[] }>>;
}

/** `mishaps` are crashes and wrong answers that the round saw for itself. */
export function check(evidence: Evidence, mishaps: string[] = []): Verdict {
  const verdict: Verdict = { timesDue: 0, breaches: {} };
  const report: Report = (breach, detail, about) => {
    const found = verdict.breaches[breach] ?? { count: 0, examples: [] };
    verdict.breaches[breach] = found;
    if (found.count++ < EXAMPLES) found.examples.push(`${detail} ${about ? JSON.stringify(about) : ""}`.slice(0, 2000));
  };
  for (const mishap of mishaps) report("crash or wrong answer", mishap);

  const stored = new Map(evidence.runs.map((run) => [run.id, run]));
  const started = new Map(evidence.starts.map((start) => [start.runId, start]));
  const runsOf = groupBy(evidence.runs, (run) => run.jobId);
  const startsOf = groupBy(evidence.starts, (start) => start.jobId);
  for (const start of evidence.starts)
    if (stored.get(start.runId)?.jobId !== start.jobId) report("unaccounted for", "a start has no record", start);

  for (const job of evidence.jobs) {
    const [runs = [], starts = []] = [runsOf.get(job.id), startsOf.get(job.id)];
    verdict.timesDue += checkSchedule(job, runs, report);
    checkEdits(job, starts, report);
    checkStartedOnce(job, starts, report);
    for (const run of runs) checkRun(job, run, started.get(run.id), evidence, report);
    checkPlacement(job, starts, report);
    checkBlocking(job, starts, stored, report);
    const succeeded = checkFirings(job, runs, report);
    if (job.child) checkChildren(succeeded, runsOf.get(job.child.id) ?? [], report);
  }

  verdict.timesDue += checkFlows(evidence, report);

  const byHand = groupBy(
    evidence.runs.filter(({ origin }) => origin === Origin.MANUAL),
    (run) => run.param,
  );
  for (const trigger of evidence.triggers) {
    const runs = byHand.get(trigger.param) ?? [];
    if (!runs.some(({ id, jobId }) => id === trigger.runId && jobId === trigger.jobId))
      report("acknowledged but absent", "a trigger", trigger);
    if (new Set(runs.map(({ firingId }) => firingId)).size > 1) report("started twice", "a trigger fired again", runs);
  }
  return verdict;
}
