import { JobState } from "../../../proto/gen/tickwheel/v1/job.js";
import { SECOND } from "../../../proto/time.js";
import { addScripts, deleteJobs, freeKeys, replaceChildren } from "../../../sql/jobs.js";
import type { AuditRow } from "../../../sql/tables/access.js";
import { auditRow } from "../../access/audit.js";
import { appOf, type Call } from "../../api/call.js";
import type { Term } from "../../cluster/term.js";
import { type JobRecord, newJobRecord, nextScriptVersion, withoutSource } from "../job-record.js";
import { cleanChildIds } from "../job-spec.js";
import { redefine, retire, settledThrough, start, stop } from "../lifecycle.js";
import type { LiveJob } from "../live-job.js";
import { inTurns } from "./each.js";
import { aboutJob } from "./errors.js";
import type { Edit, Plan } from "./plan.js";
import { stateAfter } from "./transition.js";

const LOADED_AT_ONCE = 500;
/** A schedule must still have a time ahead when its job's turn comes. */
export const MARGIN_MS = SECOND;

/** Carries the plan out in one commit. False, with nothing changed, if a job is no longer as the plan found it. */
export async function commitPlan(term: Term, plan: Plan, call: Call): Promise<boolean> {
  const { edits, deletions } = plan;
  await assignIds(term, edits);
  const audit = await auditRows(plan, call, term.clock.now());
  const found = [...edits.flatMap(({ before }) => before ?? []), ...deletions];
  for (let first = 0; first < found.length; first += LOADED_AT_ONCE)
    await term.jobs.load(found.slice(first, first + LOADED_AT_ONCE).map(({ id }) => id));

  // From here to the commit there is no `await`.
  term.owned(appOf(call));
  if (!found.every((record) => isAsFound(term, record)) || !edits.every((edit) => stillHolds(term, edit))) return false;
  try {
    note(term, plan, call, audit);
  } catch (error) {
    // Half of it is in memory, and must never reach the disk.
    term.fail(error);
  }
  await term.ledger.committed();
  return true;
}

async function assignIds({ jobs: { ids } }: Term, edits: Edit[]): Promise<void> {
  const created = edits.filter(({ before }) => !before);
  while (ids.available < created.length) await ids.reserve(created.length);
  const assigned = new Map(created.map(({ id }) => [id, ids.take()]));
  const real = (id: number): number => assigned.get(id) ?? id;
  for (const edit of edits) {
    edit.id = real(edit.id);
    edit.spec.childJobIds = cleanChildIds(edit.spec.childJobIds.map(real));
    for (const step of edit.spec.workflow?.steps ?? []) step.jobId = real(step.jobId);
  }
}

function auditRows({ edits, deletions }: Plan, call: Call, now: number): Promise<AuditRow[]> {
  type Side = Pick<Edit, "id" | "spec" | "state">;
  const shown = (job?: Side): object | undefined => job && { ...withoutSource(job.spec), state: job.state };
  const changes: { job: Side; before?: Side; after?: Side }[] = [
    ...edits.map((job) => ({ job, before: job.before, after: withScriptVersion(job) })),
    ...deletions.map((job) => ({ job, before: job })),
  ];
  return inTurns(changes, ({ job, before, after }) =>
    auditRow(call, now, { subject: job.spec.name, jobId: job.id, before: shown(before), after: shown(after) }),
  );
}

/** The version that a new script is about to get. */
function withScriptVersion(edit: Edit): Edit {
  const { spec, before, newScript } = edit;
  if (!newScript || !spec.script) return edit;
  return { ...edit, spec: { ...spec, script: { ...spec.script, version: (before?.scriptVersion ?? 0) + 1 } } };
}

function isAsFound(term: Term, { id, version, state }: JobRecord): boolean {
  const record = term.jobs.peek(id)?.record;
  return record?.version === version && record.state === state;
}

function stillHolds(term: Term, { id, index, before, spec, asked, state }: Edit): boolean {
  const job = term.jobs.peek(id);
  const settled = job ? settledThrough(term, job) : term.clock.now();
  try {
    return stateAfter(before, spec, asked, settled + MARGIN_MS, term.setting.calendars) === state;
  } catch (error) {
    throw aboutJob(index, error);
  }
}

function note(term: Term, { manager, edits, deletions }: Plan, call: Call, audit: AuditRow[]): void {
  const { changes } = term.ledger;
  const app = term.owned(appOf(call));
  const now = term.clock.now();
  const live = (id: number): LiveJob => term.jobs.peek(id) as LiveJob;
  for (const { id } of deletions) retire(term, live(id));
  for (const { id, before, spec, redefined, state } of edits) {
    const job = before ? live(id) : term.jobs.add(newJobRecord(id, app.id, spec, now), app);
    const { record } = job;
    if (!before) changes.newJobs.add(record);
    if (record.state === JobState.STARTED && state !== JobState.STARTED) stop(term, job);
    if (before && redefined) redefine(term, job, spec);
    if (redefined) record.managedBy = manager;
    if (state === JobState.FINISHED) record.state = state;
    if (state === JobState.STARTED && before?.state !== state) start(term, job, now);
  }

  const scripts = edits.flatMap(({ id, newScript }) =>
    newScript ? nextScriptVersion(live(id).record, "", call.caller.name) : [],
  );
  const rewired = edits.filter(({ spec, before }) => `${spec.childJobIds}` !== `${before?.spec.childJobIds ?? ""}`);
  const children = new Map(rewired.map(({ id, spec }) => [id, spec.childJobIds]));
  const rekeyed = edits.filter(({ spec, before }) => before && before.spec.key !== spec.key).map(({ id }) => id);
  const deleted = deletions.map(({ id }) => id);
  if (edits.some(({ before }) => !before)) changes.receivingApps.add(app.id);
  // Keys are unique after each row, so they are given up before any is taken.
  changes.firstSteps.push(
    (trx) => deleteJobs(trx, deleted),
    (trx) => freeKeys(trx, rekeyed),
  );
  changes.steps.push(
    (trx) => addScripts(trx, scripts),
    (trx) => replaceChildren(trx, children),
  );
  for (const row of audit) changes.append("audit", row);
}
