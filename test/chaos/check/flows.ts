// What all flows promise. Their tasks are found through the database, and judged by the executors' journals.
import { groupBy } from "../../../admin/base/group-by.js";
import { Origin, RunReason, RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import type { DirectedFlow } from "../flows/director.js";
import { type FlowJob, WIDEST } from "../flows/workload.js";
import type { Evidence, Report, StoredRun } from "./evidence.js";
import { checkBackfill, checkMapReduce } from "./lists.js";
import { checkRun, isTask, OPEN } from "./runs.js";
import { checkSchedule } from "./schedule.js";
import type { FlowCase, Try } from "./tasks.js";
import { checkWorkflow } from "./workflows.js";

/** Gives how many scheduled times were due. */
export function checkFlows(evidence: Evidence, report: Report): number {
  const { flowJobs, flows, runs, starts } = evidence;
  const startsOf = groupBy(starts, (start) => start.runId);
  const unclaimed = groupBy(runs.filter(isTask), (run) => run.originId);
  const runsOf = groupBy(runs, (run) => run.jobId);
  const directed = new Map(flows.map((flow) => [flow.attempts[0]?.runId, flow]));
  let timesDue = 0;
  for (const job of flowJobs) {
    const own = (runsOf.get(job.id) ?? []).filter((run) => !isTask(run));
    timesDue += checkSchedule(job, own, report);
    for (const [firingId, attempts] of groupBy(own, (run) => run.firingId)) {
      attempts.sort((a, b) => a.attempt - b.attempt);
      const tasks = attempts.flatMap(({ id }) => unclaimed.get(id) ?? []);
      const tries = tasks.map((run): Try => {
        const [start, again] = startsOf.get(run.id) ?? [];
        if (again) report("started twice", `run ${run.id}`, { start, again });
        checkRun(job, run, start, evidence, report);
        return { run, start };
      });
      const told = directed.get(firingId);
      directed.delete(firingId);
      for (const { id } of attempts) {
        unclaimed.delete(id);
        if (startsOf.has(id)) report("wrong record", "an executor got a coordinating run", startsOf.get(id));
      }
      checkFlow({ job, attempts, last: attempts.at(-1) as StoredRun, tries, told }, report);
    }
  }
  for (const flow of directed.values()) report("acknowledged but absent", "a flow", flow);
  for (const tasks of unclaimed.values()) report("unaccounted for", "a task has no flow", tasks);
  return timesDue;
}

function checkFlow(flow: FlowCase, report: Report): void {
  const { job, attempts, last, tries, told } = flow;
  if (attempts.some(({ state }) => OPEN.includes(state))) return void report("left open", "a flow", attempts);
  if (!told && last.origin !== Origin.SCHEDULE)
    return void report("started twice", "a flow that nobody asked for", last);
  if (!told && attempts.length > 1) report("retries", "a flow was resumed by itself", attempts);
  if (told) checkTold(flow, told, report);
  const stopped = last.reason === RunReason.JOB_STOPPED && job.changes.some(({ kind }) => kind === "stop");
  if (last.state === RunState.MISSED || (last.state === RunState.CANCELLED && !told)) {
    if (tries.length || (last.state === RunState.CANCELLED && !stopped))
      report("wrong record", "nothing bears this flow's state out", { last, tries });
    return;
  }
  const killed = tries.find(({ run }) => run.reason === RunReason.KILLED);
  if (killed && !told?.attempts.some(({ cancelledAt }) => cancelledAt)) report("cancel", "a task was killed", killed);
  checkerOf(job)(flow, report);
}

function checkerOf({ steps, spec }: FlowJob): (flow: FlowCase, report: Report) => void {
  return steps ? checkWorkflow : spec.mapReduce ? checkMapReduce : checkBackfill;
}

/** Each resume is one attempt, a cancel lets only the tasks start that were on their way, and an ended flow runs nothing. */
function checkTold({ job, attempts, tries }: FlowCase, told: DirectedFlow, report: Report): void {
  if (`${attempts.map(({ id }) => id)}` !== `${told.attempts.map(({ runId }) => runId)}`)
    return void report("acknowledged but absent", "a flow has other attempts than were asked for", { attempts, told });
  const width = told.backfill?.concurrency ?? job.spec.mapReduce?.concurrency ?? WIDEST;
  for (const [index, { cancelledAt, seenEndedAt = Number.POSITIVE_INFINITY }] of told.attempts.entries()) {
    const flow = attempts[index] as StoredRun;
    // Its last task may succeed before the cancel reaches it.
    if (flow.state === (cancelledAt ? RunState.FAILED : RunState.CANCELLED))
      report("cancel", "the flow ended otherwise", { flow, told });
    const own = tries.filter(({ run }) => run.originId === flow.id && run.state !== RunState.LOST);
    const after = own.filter(({ start }) => start && cancelledAt && start.at > cancelledAt);
    if (new Set(after.map(({ run }) => run.firingId)).size > width) report("cancel", "it went on", { told, after });
    const late = own.find(({ start }) => start && (start.endedAt ?? start.at) > seenEndedAt);
    if (late) report("cancel", "a task ran after its flow had ended", { late, told });
  }
}
