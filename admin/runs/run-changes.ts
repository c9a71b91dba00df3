import { RunState, runStateToNumber } from "../../proto/gen/tickwheel/v1/run.js";
import { deleteMany, insertMany, updateMany } from "../../sql/batch.js";
import { addCounts } from "../../sql/history/add-counts.js";
import { addJobMinutes } from "../../sql/history/job-minutes.js";
import { putOpenRuns, toOpenRun } from "../../sql/open-runs.js";
import type { AlarmKind, AlarmRow } from "../../sql/tables/alarms.js";
import type { OpenRunRow, RunDetailRow, UnsuccessfulRunRow } from "../../sql/tables/runs.js";
import type { Step } from "../cluster/changes.js";
import type { IdBlocks } from "../cluster/id-blocks.js";
import { newJobMinutes } from "./job-minutes.js";
import { isFinal, type LiveRun, Phase } from "./live-run.js";
import type { OpenRuns } from "./open-runs.js";
import { RunCounts } from "./run-counts.js";
import { toRunDetail, toRunProgress, toRunRow } from "./run-rows.js";

/** The runs' part of a commit. A short run costs one row in an insert and, some commits later, one in an update. */
export class RunChanges {
  created: LiveRun[] = [];
  readonly counts = new RunCounts();
  readonly #updated: LiveRun[] = [];
  readonly #removed = new Set<LiveRun>();
  readonly #toList: LiveRun[] = [];
  readonly #toUnlist: number[] = [];
  readonly #alarms: { run: LiveRun; kind: AlarmKind; message: string; at: number }[] = [];

  create(run: LiveRun): void {
    run.changed = true;
    this.created.push(run);
  }

  update(run: LiveRun): void {
    run.routedAhead = false;
    if (run.changed) return;
    run.changed = true;
    this.#updated.push(run);
  }

  /** As if it had never been. */
  remove(run: LiveRun): void {
    this.#removed.add(run);
  }

  /** Into `open_run`, or anew if it is there. */
  list(run: LiveRun): void {
    this.#toList.push(run);
  }

  unlist(run: LiveRun): void {
    if (run.listed) this.#toUnlist.push(run.id);
    run.listed = false;
  }

  alarm(run: LiveRun, kind: AlarmKind, message: string, at: number): void {
    this.#alarms.push({ run, kind, message, at });
  }

  assignIds(ids: IdBlocks, open: OpenRuns): void {
    if (this.#removed.size) this.created = this.created.filter((run) => !this.#removed.has(run));
    for (const run of this.created) {
      run.id = ids.take();
      run.firing.id ||= run.id;
      if (run.phase !== Phase.ended) open.add(run);
      if (run.dueAt < run.job.app.partition.listedBefore) this.list(run);
    }
  }

  freeze(): Step {
    const updated = this.#removed.size ? this.#updated.filter((run) => !this.#removed.has(run)) : this.#updated;
    const removed = [...this.#removed].map(({ id }) => id).filter(Boolean);
    const inserts = this.created.map((run) => toRunRow(run));
    const updates = updated.map((run) => toRunProgress(run));
    const minutes = newJobMinutes(this.created, updated);
    const listed = this.#listings(updated);
    const alarms = this.#alarms.map(
      ({ run, ...rest }): AlarmRow => ({ ...rest, app_id: run.job.app.id, job_id: run.job.id, run_id: run.id }),
    );
    const details: RunDetailRow[] = [];
    const unsuccessful: UnsuccessfulRunRow[] = [];
    let seen = 0;
    for (const run of this.created.concat(updated)) {
      run.changed = false;
      const detail = toRunDetail(run, seen++ < this.created.length);
      if (detail) details.push(detail);
      if (run.state === RunState.SUCCEEDED || !isFinal(run.state)) continue;
      const { id, dueAt, job, state } = run;
      unsuccessful.push({
        run_id: id,
        due_at: dueAt,
        app_id: job.app.id,
        job_id: job.id,
        state: runStateToNumber(state),
      });
    }

    return async (trx) => {
      await deleteMany(trx, "run", "id", removed);
      for (const table of ["run_detail", "unsuccessful_run"] as const) await deleteMany(trx, table, "run_id", removed);
      await insertMany(trx, "run", inserts);
      await updateMany(trx, "run", "id", updates);
      await insertMany(trx, "run_detail", details, {
        key: ["run_id"],
        merge: {
          message: "replace",
          log_tail: "replace",
          missed_last_at: "replace",
          missed_count: "replace",
          output: "replace",
          flow_kind: "replace",
        },
      });
      await deleteMany(trx, "open_run", "run_id", this.#toUnlist);
      await putOpenRuns(trx, listed);
      await insertMany(trx, "unsuccessful_run", unsuccessful, { key: ["run_id"], merge: {} });
      await addJobMinutes(trx, minutes);
      await addCounts(trx, this.counts.minutes);
      await insertMany(trx, "alarm", alarms);
    };
  }

  #listings(updated: LiveRun[]): OpenRunRow[] {
    for (const run of updated) if (run.listed) this.list(run);
    const open = [...new Set(this.#toList)].filter((run) => run.phase !== Phase.ended);
    for (const run of open) run.listed = true;
    return open.map((run) => toOpenRun(toRunRow(run), run.accepted));
  }
}
