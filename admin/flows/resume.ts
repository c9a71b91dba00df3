import type { ResumeFlowRequest } from "../../proto/gen/tickwheel/v1/flow.js";
import {
  FlowKind,
  flowKindFromJSON,
  originFromJSON,
  type Run,
  RunState,
  runStateFromJSON,
} from "../../proto/gen/tickwheel/v1/run.js";
import { findFlow, keepFlowWith } from "../../sql/flows.js";
import { findFiring, findRun } from "../../sql/history/runs.js";
import { findFiringInputs } from "../../sql/open-runs.js";
import type { Store } from "../../sql/store.js";
import type { RunRow } from "../../sql/tables/runs.js";
import { auditRow } from "../access/audit.js";
import { appOf, type Call } from "../api/call.js";
import { notExecuted } from "../api/errors.js";
import type { Term } from "../cluster/term.js";
import type { History } from "../history/history.js";
import type { LiveJob } from "../jobs/live-job.js";
import type { Remember } from "../jobs/requests.js";
import { Firing, type FiringInputs, isFinal, type LiveRun, readInputs } from "../runs/live-run.js";
import { checkNoBackfill } from "./backfills.js";
import { flowErrors } from "./errors.js";

export interface EndedFlow {
  kind: FlowKind;
  /** Its coordinating run's last attempt. */
  latest: RunRow;
}

/** Undefined if the firing was no flow, or has been deleted. */
export async function findEndedFlow(store: Store, firingId: number): Promise<EndedFlow | undefined> {
  const flow = await findFlow(store, firingId);
  const row = flow && (await findRun(store, flow.run_id));
  const latest = row && (await findFiring(store, row)).at(-1);
  return flow && latest && { kind: flowKindFromJSON(flow.kind), latest };
}

/** Adds an attempt to the flow's firing, which waits for its turn like any run. */
export function reopen(term: Term, job: LiveJob, { kind, latest }: EndedFlow, inputs: Partial<FiringInputs>): LiveRun {
  const firing = new Firing(job, originFromJSON(latest.origin), latest.origin_id, latest.due_at, latest.scheduled_at);
  Object.assign(firing, inputs, { id: latest.firing_id, coordinates: kind });
  const run = term.firings.again(firing, latest.attempt + 1);
  term.ledger.changes.steps.push((trx) => keepFlowWith(trx, firing.id, run.id));
  return run;
}

/** Only one at a time for a job, since two would make the same attempt. */
export async function resumeFlow(
  term: Term,
  history: History,
  { runId }: ResumeFlowRequest,
  call: Call,
  remember: Remember,
): Promise<Run> {
  const { database, ledger } = term;
  // A partition that has changed hands since may have been resumed by its other owner.
  const app = term.owned(appOf(call));
  await ledger.committed();
  const { row } = await history.get(runId);
  const ended = await findEndedFlow(database, row.firing_id);
  if (!ended) throw flowErrors.NOT_A_FLOW({ id: runId });
  const { id, state } = ended.latest;
  if (!isFinal(runStateFromJSON(state))) throw flowErrors.FLOW_UNDER_WAY({ id });
  if (runStateFromJSON(state) === RunState.SUCCEEDED) throw flowErrors.FLOW_SUCCEEDED({ id });
  const [stored] = await findFiringInputs(database, [id]);
  const inputs = stored && readInputs(stored);
  if (inputs?.task) throw flowErrors.FLOW_IS_A_TASK({ id, outer: inputs.task.runId });

  await term.jobs.load([row.job_id]);
  const job = term.jobs.owned(row.job_id, appOf(call));
  if (job.app !== app) throw notExecuted();
  if (ended.kind === FlowKind.BACKFILL) checkNoBackfill(job);
  const run = reopen(term, job, ended, inputs ?? {});
  const now = term.clock.now();
  const change = (): object => ({ runId: run.id, resumes: id });
  ledger.changes.append("audit", () => auditRow(call, now, { subject: job.spec.name, jobId: job.id, after: change() }));
  remember(ledger.changes, () => run.id);
  await ledger.committed();
  return (await history.get(run.id)).run;
}
