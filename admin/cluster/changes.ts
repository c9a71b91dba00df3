import { lockApps } from "../../sql/apps.js";
import { insertMany, type NewRow, updateMany } from "../../sql/batch.js";
import type { Store } from "../../sql/store.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import { FlowChanges } from "../flows/flow-changes.js";
import { type JobRecord, toJobProgress, toJobRow } from "../jobs/job-record.js";
import { RunChanges } from "../runs/run-changes.js";
import type { Partition } from "./partition.js";

export type Step = (trx: Store) => Promise<void>;
type Lazy<T> = T | (() => T);
type AppendOnly = "audit" | "request" | "alarm" | "job_inbox";

/** What the next commit will write. It holds live objects, and reads them once, when the commit begins. */
export class Changes {
  readonly runs = new RunChanges();
  readonly flows = new FlowChanges();
  readonly newJobs = new Set<JobRecord>();
  readonly editedJobs = new Set<JobRecord>();
  /** Only the columns of JobProgress have changed. */
  readonly advancedJobs = new Set<JobRecord>();
  /** The apps that a job moves into. */
  readonly receivingApps = new Set<number>();
  readonly executors = new Set<LiveExecutor>();
  readonly partitions = new Set<Partition>();
  /** Writes that are too rare to batch. They run in order, after the rest, and must not fail on bad input. */
  readonly steps: Step[] = [];
  /** The same, before the rest. */
  readonly firstSteps: Step[] = [];
  renewsLease = false;
  readonly #appended = new Map<AppendOnly, Lazy<NewRow<AppendOnly>>[]>();

  /** A row that needs a new run's id is given as a function. */
  append<Table extends AppendOnly>(table: Table, row: Lazy<NewRow<Table>>): void {
    const rows = this.#appended.get(table) ?? [];
    rows.push(row as Lazy<NewRow<AppendOnly>>);
    this.#appended.set(table, rows);
  }

  /** Turns the objects into rows at one instant, so that the commit is a state that memory really had. */
  freeze(): Step {
    const newJobs = [...this.newJobs].map(toJobRow);
    const editedJobs = [...this.editedJobs].map(toJobRow);
    const advancedJobs = [...this.advancedJobs]
      .filter((job) => !this.newJobs.has(job) && !this.editedJobs.has(job))
      .map(toJobProgress);
    const executors = [...this.executors].map((executor) => executor.toRow());
    const writeRuns = this.runs.freeze();
    const writeFlows = this.flows.freeze();
    return async (trx) => {
      const appIds = [...this.receivingApps];
      if ((await lockApps(trx, appIds)).size < appIds.length) throw new Error("an app was deleted as it got a job");
      for (const step of this.firstSteps) await step(trx);
      await insertMany(trx, "job", newJobs);
      await updateMany(trx, "job", "id", editedJobs);
      await updateMany(trx, "job", "id", advancedJobs);
      await insertMany(trx, "executor", executors, { key: ["id"], merge: { details: "replace", ended_at: "replace" } });
      await writeRuns(trx);
      await writeFlows(trx);
      for (const [table, rows] of this.#appended)
        await insertMany(
          trx,
          table,
          rows.map((row) => (typeof row === "function" ? row() : row)),
        );
      for (const step of this.steps) await step(trx);
    };
  }
}
