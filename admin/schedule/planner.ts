import { JobState } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin } from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../proto/time.js";
import { pause } from "../base/clock.js";
import { Repeater } from "../base/service.js";
import { replan } from "../calendars/replan.js";
import type { Partition } from "../cluster/partition.js";
import type { Term } from "../cluster/term.js";
import type { LiveJob } from "../jobs/live-job.js";
import { MAX_OPEN_RUNS } from "../runs/firings.js";
import { Firing } from "../runs/live-firing.js";

const [LEAST_PRE_READ_MS, PRE_READ_MS] = [3 * SECOND, 5 * SECOND];
const GIVE_WAY_MS = 50;
/** Jobs that are due this soon are kept in memory. */
const LOAD_AHEAD_MS = 15 * SECOND;
/** Few enough that a manual trigger, or a run that must be marked, is not held up by the commit before its own. */
const RUNS_PER_COMMIT = 2000;
const EVERY_JOB = Number.MAX_SAFE_INTEGER;

/** The pre-read: turns the scheduled times of the next 5 s into runs on disk, earliest first. */
export class Planner {
  readonly repeater: Repeater;

  constructor(private readonly term: Term) {
    this.repeater = new Repeater(term, "Reading schedules", SECOND, (signal) => this.#pass(signal));
  }

  beginLoading(partitions: Partition[]): void {
    for (const partition of partitions) partition.loadingThrough = this.term.clock.now() + LOAD_AHEAD_MS;
  }

  /** Takes up a job that has just been read from the database. */
  adopt(job: LiveJob): void {
    const { record, timetable, app } = job;
    const { readThroughAt, readThroughJob } = app.partition;
    const unreadFrom = record.id > readThroughJob ? readThroughAt : readThroughAt + 1;
    if (record.paced && record.next !== undefined && record.next < unreadFrom) {
      record.next = timetable.next(unreadFrom - 1, record.next);
    }
    if (record.paced && !this.#isNear(job)) this.moveTo(job, record.next);
    else this.enqueue(job);
  }

  /** Puts the job in its partition's timeline if it is due soon; otherwise a later load brings it back. */
  enqueue(job: LiveJob): void {
    if (this.#isNear(job)) job.app.partition.timeline.add(job.record.next as number, job);
  }

  /** Sets and stores the job's next time. One inside the pre-read's window is read at once. */
  moveTo(job: LiveJob, next: number | undefined): void {
    const { record } = job;
    record.next = next;
    record.paced = false;
    this.term.ledger.changes.advancedJobs.add(job.record);
    this.enqueue(job);
    if (next !== undefined && next <= this.term.clock.now() + PRE_READ_MS) this.repeater.wake();
  }

  /** A fixed delay goes on from here, and any other schedule without a next time is finished. */
  afterScheduledFiring(job: LiveJob): void {
    const { record, timetable } = job;
    if (record.state !== JobState.STARTED || record.next !== undefined || job.openScheduledFirings) return;
    const now = this.term.clock.now();
    const next = timetable.kind === "fixedDelay" ? timetable.next(now, now) : undefined;
    if (next === undefined) {
      record.state = JobState.FINISHED;
      record.firedThrough = Math.max(record.firedThrough, this.term.clock.latest());
      this.term.ledger.changes.editedJobs.add(record);
    }
    this.moveTo(job, next);
  }

  /** Accounts for the job's times through now or an earlier moment, in case the pre-read is behind. */
  catchUp(job: LiveJob, now: number, through = now): void {
    while (job.record.next !== undefined && job.record.next <= through)
      this.#plan(job, job.record.next, now, false, through);
  }

  async #pass(signal: AbortSignal): Promise<void> {
    const { clock, jobs, ledger, runs } = this.term;
    const partitions = this.term.readyPartitions();
    const stale = partitions.filter(({ loadedThrough }) => loadedThrough < clock.now() + LOAD_AHEAD_MS - SECOND / 2);
    if (stale.length) {
      jobs.evictIdle();
      this.beginLoading(stale);
      // A job that was judged too far ahead for the timeline must be on disk before the load looks for it.
      await ledger.committed();
      await jobs.loadDue(stale);
    }
    // Lateness is judged at one instant, so that a job's missed times stay one stretch.
    const now = clock.now();
    while (!signal.aborted && runs.size < MAX_OPEN_RUNS) {
      while (!signal.aborted && this.#canWait(partitions, now)) await pause(clock, GIVE_WAY_MS, signal);
      const more = !signal.aborted && this.#planSome(partitions, now);
      if (!more) return;
      await ledger.committed();
      if (clock.now() - now > PRE_READ_MS) return this.repeater.wake();
    }
  }

  /** Runs that are due go before those that are still well ahead. */
  #canWait(partitions: Partition[], now: number): boolean {
    if (!this.term.handover.backedUp) return false;
    const earliest = Math.min(...partitions.map(({ timeline }) => timeline.earliest));
    return earliest <= now + PRE_READ_MS && earliest > this.term.clock.now() + LEAST_PRE_READ_MS;
  }

  /** True if there is more to do. */
  #planSome(all: Partition[], now: number): boolean {
    const partitions = all.filter(({ stage }) => stage === "ready");
    const horizonOf = (partition: Partition): number => Math.min(now + PRE_READ_MS, partition.loadedThrough);
    for (let budget = RUNS_PER_COMMIT; budget > 0; ) {
      let earliest: Partition | undefined;
      for (const partition of partitions) {
        const time = partition.timeline.earliest;
        if (time > horizonOf(partition)) partition.advanceCursor(horizonOf(partition), EVERY_JOB);
        else if (!earliest || time < earliest.timeline.earliest) earliest = partition;
      }
      if (!earliest) return false;
      budget -= this.#planSlot(earliest, budget, now);
    }
    return true;
  }

  #planSlot(partition: Partition, budget: number, now: number): number {
    const time = partition.timeline.earliest;
    const slot = partition.timeline.first().sort((a, b) => a.id - b.id);
    const jobs = slot.splice(0, budget);
    if (slot.length === 0) partition.timeline.dropFirst();
    for (const job of jobs) {
      partition.advanceCursor(time, job.id);
      if (job.record.calendar?.outdated) replan(this.term, job);
      // An edit leaves its old entry behind.
      if (job.record.next === time) this.#plan(job, time, now, true);
    }
    this.term.ledger.changes.partitions.add(partition);
    return jobs.length;
  }

  #plan(job: LiveJob, time: number, now: number, inOrder = false, through = now): void {
    const { record, timetable } = job;
    const lateThrough = Math.min(through, now - job.maxLatenessMs - 1);
    const missed = now - time > job.maxLatenessMs ? timetable.span(time, lateThrough) : undefined;
    record.next = timetable.kind === "fixedDelay" ? undefined : timetable.next(missed?.last ?? time, time);
    const paced = inOrder && this.#isNear(job) && (record.next as number) > job.app.partition.readThroughAt;
    if (!paced || !record.paced || missed) this.term.ledger.changes.advancedJobs.add(job.record);
    record.paced = paced;
    this.enqueue(job);

    const firing = new Firing(job, Origin.SCHEDULE, 0, time);
    firing.readLateBy = Math.max(0, now - time);
    if (missed) this.term.misfires.record(this.term.firings.create(firing), missed);
    else this.term.firings.fire(firing);
  }

  #isNear({ record, app }: LiveJob): boolean {
    return record.next !== undefined && record.next <= app.partition.loadingThrough;
  }
}
