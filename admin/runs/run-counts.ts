import { RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { MINUTE } from "../../proto/time.js";
import { countFor } from "../../sql/history/add-counts.js";
import type { RunCountRow } from "../../sql/tables/runs.js";
import { Durations } from "../metrics/tally.js";
import type { LiveRun } from "./live-run.js";

const COLUMNS = {
  [RunState.SUCCEEDED]: "succeeded",
  [RunState.FAILED]: "failed",
  [RunState.TIMED_OUT]: "timed_out",
  [RunState.CANCELLED]: "cancelled",
  [RunState.SKIPPED]: "skipped",
  [RunState.LOST]: "lost",
} as const;

type CountedRun = Pick<LiveRun, "state" | "dueAt" | "startedAt" | "attempt" | "wasBlocked"> & {
  job: { app: { id: number } };
};

/** What one commit adds to the counts. */
export class RunCounts {
  readonly lateness = new Durations();
  readonly #minutes = new Map<string, RunCountRow>();
  #latest?: RunCountRow;

  get minutes(): Iterable<RunCountRow> {
    return this.#minutes.values();
  }

  addEnded(run: CountedRun): void {
    const column = COLUMNS[run.state as keyof typeof COLUMNS];
    if (!column) return;
    const row = this.#minuteOf(run);
    row[column]++;
    if (run.state === RunState.SUCCEEDED) row.last_success_at = Math.max(row.last_success_at, run.dueAt);
    if (!run.startedAt || run.attempt > 1 || run.wasBlocked) return;
    const lateness = Math.max(0, run.startedAt - run.dueAt);
    this.lateness.observe(lateness);
    row.lateness_runs++;
    row.lateness_sum += lateness;
    row.lateness_max = Math.max(row.lateness_max, lateness);
  }

  addMissed(first: LiveRun, count: number): void {
    this.#minuteOf(first).missed += count;
  }

  #minuteOf({ job, dueAt }: CountedRun): RunCountRow {
    const latest = this.#latest;
    if (latest?.app_id === job.app.id && dueAt >= latest.start_at && dueAt < latest.start_at + MINUTE) return latest;
    this.#latest = countFor(this.#minutes, MINUTE, dueAt, job.app.id);
    return this.#latest;
  }
}
