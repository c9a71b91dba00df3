import { JobSpec, JobState, jobStateToNumber } from "../../proto/gen/tickwheel/v1/job.js";
import { findDueJobs, findJobs, type StoredJob } from "../../sql/jobs.js";
import { partitionOf } from "../../sql/partitions.js";
import { apiErrors } from "../api/errors.js";
import type { KnownApp } from "../apps/app-directory.js";
import { IdBlocks } from "../cluster/id-blocks.js";
import type { Partition } from "../cluster/partition.js";
import type { Term } from "../cluster/term.js";
import type { LiveApp } from "../executors/live-app.js";
import { type JobRecord, newJobRecord } from "./job-record.js";
import { LiveJob } from "./live-job.js";

const PAGE = 2000;
/** A job leaves memory once this many loads, a second apart, have found it unused. Its changes are long on disk by then. */
const IDLE_LOADS = 10;

/** The jobs in memory. While a job is here, this is its truth, and a row that is read meanwhile is ignored. */
export class LiveJobs {
  readonly ids: IdBlocks;
  readonly #jobs = new Map<number, LiveJob>();
  /** Reads under way. A job that left memory during one could come back as it was before. */
  readonly #reading = new Set<number[]>();

  constructor(private readonly term: Term) {
    this.ids = new IdBlocks(term.database, term.clock, "job");
  }

  inMemory(): Iterable<LiveJob> {
    return this.#jobs.values();
  }

  peek(id: number): LiveJob | undefined {
    const job = this.#jobs.get(id);
    if (!job || job.deleted) return undefined;
    job.idleLoads = 0;
    return job;
  }

  peekEvenIfDeleted(id: number): LiveJob | undefined {
    return this.#jobs.get(id);
  }

  /** The loaded job, for a decision that is made before the next `await`. */
  owned(id: number, known: KnownApp): LiveJob {
    const app = this.term.owned(known);
    const job = this.peek(id);
    if (job?.app !== app) throw apiErrors.JOB_NOT_FOUND({ id });
    return job;
  }

  /** For open runs, which may have outlived their job. */
  evenIfDeleted(id: number, app: LiveApp): LiveJob {
    const job = this.#jobs.get(id);
    if (job) return job;
    const standIn = this.add(newJobRecord(id, app.id, JobSpec.create(), 0), app);
    standIn.deleted = true;
    return standIn;
  }

  add(record: JobRecord, app: LiveApp): LiveJob {
    record.calendar ??= this.term.setting.calendars.of(record.spec.schedule);
    const job = new LiveJob(record, app);
    this.#jobs.set(job.id, job);
    return job;
  }

  /** Brings in those of the jobs that exist and are this admin's. */
  async load(ids: number[]): Promise<void> {
    const absent = ids.filter((id) => !this.peek(id));
    if (!absent.length) return;
    const partitions = [...this.term.partitions.values()];
    this.#reading.add(absent);
    try {
      await this.#adopt(await findJobs(this.term.database, absent), partitions);
    } finally {
      this.#reading.delete(absent);
    }
  }

  /** Fills the partitions' timelines as far as each is `loadingThrough`. */
  async loadDue(partitions: Partition[]): Promise<void> {
    const groups = new Map<number, Partition[]>();
    for (const partition of partitions)
      groups.set(partition.loadedThrough, [...(groups.get(partition.loadedThrough) ?? []), partition]);
    for (const [from, group] of groups) {
      const through = Math.min(...group.map(({ loadingThrough }) => loadingThrough));
      for (let after = { at: from + 1, id: 0 }; ; ) {
        const page = await findDueJobs(
          this.term.database,
          group.map(({ id }) => id),
          after,
          through,
          PAGE,
        );
        await this.#adopt(page, group);
        const last = page[PAGE - 1]?.row;
        if (!last) break;
        after = { at: last.next_fire_at as number, id: last.id };
      }
      for (const partition of group) partition.loadedThrough = through;
    }
  }

  /** Only between calls of `loadDue`. */
  evictIdle(): void {
    const beingRead = new Set([...this.#reading].flat());
    for (const job of this.#jobs.values()) {
      const { record, app } = job;
      const used =
        job.runs.size > 0 ||
        app.partition.stage !== "ready" ||
        (record.next ?? Infinity) <= app.partition.loadingThrough;
      job.idleLoads = used ? 0 : job.idleLoads + 1;
      if (job.idleLoads < IDLE_LOADS || beingRead.has(job.id)) continue;
      this.#jobs.delete(job.id);
      if (job.deleted) app.routeStates.delete(job.id);
    }
  }

  forgetReleased(): void {
    for (const job of this.#jobs.values()) if (job.app.partition.stage === "released") this.#jobs.delete(job.id);
  }

  /** `partitions` were this admin's before the rows were read, so nobody else can have changed them since. */
  async #adopt(stored: StoredJob[], partitions: Partition[]): Promise<void> {
    const { ledger, log, planner, setting } = this.term;
    const apps = new Map<number, KnownApp | undefined>();
    for (const { row } of stored)
      if (!apps.has(row.app_id)) apps.set(row.app_id, await setting.directory.byId(row.app_id));
    await setting.calendars.refreshFor(stored);
    const byId = new Map(partitions.map((partition) => [partition.id, partition]));
    for (const found of stored) {
      const { row } = found;
      const partition = byId.get(partitionOf(row.app_id));
      const known = apps.get(row.app_id);
      if (!known || !partition || partition.stage === "released" || partition.stage === "closing") continue;
      const present = this.#jobs.get(row.id);
      if (present && !(present.moved && row.version >= present.record.version)) {
        planner.enqueue(present);
        continue;
      }
      const job = this.add(setting.calendars.recordOf(found), this.term.liveApp(known, partition));
      planner.adopt(job);
      if (job.record.calendar?.outdated) this.term.calendarFollower.lagging.add(job.id);
      if (job.record.state !== JobState.SET_ASIDE || row.state === jobStateToNumber(JobState.SET_ASIDE)) continue;
      ledger.changes.advancedJobs.add(job.record);
      log.error({ job: job.id, cause: job.record.problem }, "A job cannot be computed and has been set aside");
    }
  }
}
