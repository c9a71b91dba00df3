// What starting, stopping, editing and deleting do to a job's schedule and runs. Each acts at once, in one commit.
import { type JobSpec, JobState } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin } from "../../proto/gen/tickwheel/v1/run.js";
import { Schedule } from "../../proto/gen/tickwheel/v1/schedule.js";
import { deleteJobs } from "../../sql/jobs.js";
import type { Term } from "../cluster/term.js";
import { type LiveRun, Phase } from "../runs/live-run.js";
import type { Timetable } from "../schedule/timetable.js";
import { jobErrors } from "./errors.js";
import type { LiveJob } from "./live-job.js";

/** Throws unless a job could be started on this timetable. */
export function firstTime(timetable: Timetable, after: number): number {
  if (timetable.kind === "none") throw jobErrors.NO_SCHEDULE();
  const next = timetable.next(after, after);
  if (next === undefined) throw jobErrors.NO_TIME_AHEAD();
  return next;
}

export function start(term: Term, job: LiveJob, now: number): void {
  const { record } = job;
  const { calendars } = term.setting;
  const next = firstTime(calendars.timetableOf(record.spec.schedule), Math.max(now, record.firedThrough));
  record.calendar = calendars.of(record.spec.schedule);
  if (record.calendar) {
    // A change of the calendar may rewind the job, but not to before its start.
    record.firedThrough = Math.max(now, record.firedThrough);
    term.ledger.changes.editedJobs.add(record);
  }
  record.state = JobState.STARTED;
  job.followRecord();
  resume(term, job, next);
}

export function stop(term: Term, job: LiveJob): void {
  withdraw(term, job);
  if (job.record.state !== JobState.SET_ASIDE) job.record.state = JobState.STOPPED;
  term.planner.moveTo(job, undefined);
  term.kills.cancelPending(job);
}

export function remove(term: Term, job: LiveJob): void {
  retire(term, job);
  term.ledger.changes.steps.push((trx) => deleteJobs(trx, [job.id]));
}

/** A deletion, less that of the job's rows. */
export function retire(term: Term, job: LiveJob): void {
  job.deleted = true;
  stop(term, job);
}

export function isRescheduled(before: JobSpec, after: JobSpec): boolean {
  // Not a deep comparison, which for the jobs of a large apply would hold up a tick.
  const text = ({ schedule }: JobSpec): string => JSON.stringify(Schedule.create(schedule));
  return text(before) !== text(after);
}

export function redefine(term: Term, job: LiveJob, spec: JobSpec): void {
  const { record } = job;
  const rescheduled = isRescheduled(record.spec, spec);
  const timetable = term.setting.calendars.timetableOf(spec.schedule);
  const runsOn = record.state === JobState.STARTED && timetable.kind !== "none";
  if (runsOn && rescheduled) firstTime(timetable, settledThrough(term, job));

  if (record.state === JobState.STARTED && !runsOn) stop(term, job);
  const next = withdraw(term, job);
  if (record.state === JobState.SET_ASIDE || (record.state === JobState.FINISHED && rescheduled))
    record.state = JobState.STOPPED;
  record.spec = spec;
  if (rescheduled) record.calendar = term.setting.calendars.of(spec.schedule);
  record.problem = "";
  record.version++;
  record.updatedAt = term.clock.now();
  job.followRecord();
  if (runsOn && rescheduled) resume(term, job, timetable.next(record.firedThrough, record.firedThrough));
  else if (runsOn) term.planner.moveTo(job, next);
  term.planner.afterScheduledFiring(job);
  term.lanes.regroup(job);
}

/** Throws unless the job could be handed to another owner now. */
export function checkMayMove(term: Term, job: LiveJob): void {
  const settled = settledThrough(term, job);
  const overdue = (job.record.next ?? Infinity) <= term.clock.now();
  if (overdue || ![...job.runs].every((run) => isWithdrawable(run, settled)))
    throw jobErrors.JOB_HAS_OPEN_RUNS({ id: job.id });
}

/** Right after `redefine`. The new app's owner hears of it through the inbox. */
export function move(term: Term, job: LiveJob, appId: number): void {
  const { record } = job;
  record.appId = appId;
  term.ledger.changes.receivingApps.add(appId);
  job.record = { ...record, state: JobState.STOPPED, next: undefined };
  job.deleted = job.moved = true;
  term.inbox.post(job.id, Origin.UNSPECIFIED, 0);
}

/** A fixed delay counts from the end of the firing that is under way. */
function resume(term: Term, job: LiveJob, next: number | undefined): void {
  term.planner.moveTo(job, job.timetable.kind === "fixedDelay" && job.openScheduledFirings ? undefined : next);
}

/** Accounts for the job's times through now, takes back those that were read ahead, and gives the first of them. */
function withdraw(term: Term, job: LiveJob): number | undefined {
  const { record } = job;
  const settled = settledThrough(term, job);
  const now = term.clock.now();
  term.planner.catchUp(job, now);
  term.ledger.changes.editedJobs.add(record);
  const next = withdrawAhead(term, job, settled);
  if (record.state === JobState.STARTED) {
    const written = lastWrittenTime(job, now, next ?? Infinity, settled);
    record.firedThrough = Math.max(record.firedThrough, now, written);
  }
  return next;
}

/** Deletes the scheduled runs that are due after `settled`, and gives the job's first time that now has none. */
export function withdrawAhead(term: Term, job: LiveJob, settled: number): number | undefined {
  let next = job.record.next;
  for (const run of job.runs) {
    if (!isWithdrawable(run, settled)) continue;
    next = Math.min(next ?? run.dueAt, run.dueAt);
    term.outcomes.withdraw(run);
  }
  return next;
}

/** The job's last time before `next` that keeps its run. Any later time has none, so a new start must not pass over it. */
export function lastWrittenTime({ timetable, runs }: LiveJob, now: number, next: number, settled: number): number {
  const open = [...runs].reduce((last, run) => (run.firing.scheduled ? Math.max(last, run.dueAt) : last), 0);
  // Runs that have ended are ahead of the clock only if it was set back.
  const first = timetable.kind === "fixedDelay" ? undefined : timetable.next(now, next < Infinity ? next : open || now);
  const until = Math.min(settled, next - 1);
  return first !== undefined && first <= until ? Math.max(open, timetable.span(first, until).last) : open;
}

/** Runs that are due by this time may have been sent, by this owner or an earlier one, so they are never withdrawn. */
export function settledThrough(term: Term, { record, app }: LiveJob): number {
  return Math.max(term.clock.latest(), app.partition.sentBeforeThrough, record.firedThrough);
}

function isWithdrawable(run: LiveRun, settled: number): boolean {
  return run.phase === Phase.ahead && run.firing.origin === Origin.SCHEDULE && run.dueAt > settled;
}
