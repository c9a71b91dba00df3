import type { ResumeFlowRequest } from "../../proto/gen/tickwheel/v1/flow.js";
import { FlowKind, type Run, RunState, runStateFromJSON } from "../../proto/gen/tickwheel/v1/run.js";
import { findFiringInputs } from "../../sql/open-runs.js";
import { auditRow } from "../access/audit.js";
import { appOf, type Call } from "../api/call.js";
import { notExecuted } from "../api/errors.js";
import type { Term } from "../cluster/term.js";
import type { History } from "../history/history.js";
import type { Remember } from "../jobs/requests.js";
import { readInputs } from "../runs/live-firing.js";
import { isFinal } from "../runs/live-run.js";
import { checkNoBackfill } from "./backfills.js";
import { findEndedFlow, reopen } from "./earlier-firing.js";
import { flowErrors } from "./errors.js";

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
  const { id, state } = ended.latest[0];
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
