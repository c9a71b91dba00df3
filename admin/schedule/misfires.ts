import { MisfirePolicy } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin, RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import type { Term } from "../cluster/term.js";
import type { LiveJob } from "../jobs/live-job.js";
import { Firing } from "../runs/live-firing.js";
import type { LiveRun } from "../runs/live-run.js";

/** More than the runs that one outage can leave in the wheel. */
const REMEMBERED_RECORDS = 16;

/** Records scheduled times that were read too late. Consecutive ones are one record, in whichever order they are found. */
export class Misfires {
  constructor(private readonly term: Term) {}

  /** `run` is the run of the first of the times. */
  record(run: LiveRun, { last, count }: { last: number; count: number }): void {
    const { clock, firings, ledger, outcomes } = this.term;
    const { job } = run;
    const now = clock.now();
    const earlier = job.missed.find((record) => isFollowedBy(record, run));
    run.missed = { last, count };
    ledger.changes.runs.counts.addMissed(run, count);

    // Times that were already missed at the last alarm belong to the same outage.
    if (!earlier && run.dueAt >= job.missedBefore) {
      job.missedBefore = now - job.maxLatenessMs;
      outcomes.raiseAlarm(run, "missed", `Scheduled times from ${new Date(run.dueAt).toISOString()} were missed.`);
      if (job.spec.misfirePolicy === MisfirePolicy.FIRE_ONCE_NOW)
        firings.fire(new Firing(job, Origin.MISFIRE, run.dueAt, now, last));
    }
    outcomes.end(run, RunState.MISSED, RunReason.TOO_LATE);

    job.missed = [...job.missed.slice(1 - REMEMBERED_RECORDS), run];
    const later = job.missed.find((record) => isFollowedBy(run, record));
    if (later) this.#merge(job, run, later);
    if (earlier) this.#merge(job, earlier, run);
  }

  #merge(job: LiveJob, kept: LiveRun, absorbed: LiveRun): void {
    const { runs } = this.term.ledger.changes;
    kept.missed = {
      last: absorbed.missed?.last ?? 0,
      count: (kept.missed?.count ?? 0) + (absorbed.missed?.count ?? 0),
    };
    runs.update(kept);
    runs.remove(absorbed);
    job.missed = job.missed.filter((record) => record !== absorbed);
  }
}

function isFollowedBy({ job, missed }: LiveRun, other: LiveRun): boolean {
  return (
    missed !== undefined &&
    job.timetable.kind !== "fixedDelay" &&
    job.timetable.next(missed.last, missed.last) === other.dueAt
  );
}
