import { RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { DAY, MINUTE } from "../../proto/time.js";
import { insertMany } from "../../sql/batch.js";
import type { Store } from "../../sql/store.js";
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
const SUMS = [...Object.values(COLUMNS), "missed", "lateness_runs", "lateness_sum"] as const;
const MAXIMA = ["lateness_max", "last_success_at"] as const;
const ZEROS = Object.fromEntries([...SUMS, ...MAXIMA].map((column) => [column, 0])) as Omit<
  RunCountRow,
  "period" | "start_at" | "app_id"
>;

type CountedRun = Pick<LiveRun, "state" | "dueAt" | "startedAt" | "attempt" | "wasBlocked"> & {
  job: { app: { id: number } };
};

/** What one commit adds to the counts by minute and by day. */
export class RunCounts {
  readonly lateness = new Durations();
  readonly #minutes = new Map<string, RunCountRow>();
  #latest?: RunCountRow;

  static write(trx: Store, rows: RunCountRow[]): Promise<void> {
    const merge = {
      ...Object.fromEntries(SUMS.map((column) => [column, "add" as const])),
      ...Object.fromEntries(MAXIMA.map((column) => [column, "max" as const])),
    };
    return insertMany(trx, "run_count", rows, { key: ["period", "start_at", "app_id"], merge });
  }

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

  toRows(): RunCountRow[] {
    const days = new Map<string, RunCountRow>();
    for (const minute of this.#minutes.values()) {
      const day = rowFor(days, DAY, minute.start_at, minute.app_id);
      for (const column of SUMS) day[column] += minute[column];
      for (const column of MAXIMA) day[column] = Math.max(day[column], minute[column]);
    }
    return [...this.#minutes.values(), ...days.values()];
  }

  #minuteOf({ job, dueAt }: CountedRun): RunCountRow {
    const latest = this.#latest;
    if (latest?.app_id === job.app.id && dueAt >= latest.start_at && dueAt < latest.start_at + MINUTE) return latest;
    this.#latest = rowFor(this.#minutes, MINUTE, dueAt, job.app.id);
    return this.#latest;
  }
}

function rowFor(rows: Map<string, RunCountRow>, period: number, at: number, appId: number): RunCountRow {
  const start = at - (at % period);
  const key = `${appId} ${start}`;
  const row = rows.get(key) ?? { period, start_at: start, app_id: appId, ...ZEROS };
  rows.set(key, row);
  return row;
}
