import { taskStateToNumber } from "../../proto/gen/tickwheel/v1/flow.js";
import { type FlowKind, flowKindToNumber } from "../../proto/gen/tickwheel/v1/run.js";
import { insertMany, updateMany } from "../../sql/batch.js";
import type { FlowProgress, FlowTaskRow, MadeUpRow } from "../../sql/tables/flows.js";
import type { Step } from "../cluster/changes.js";
import type { LiveRun } from "../runs/live-run.js";
import type { Task } from "./flow.js";

const key: (keyof FlowTaskRow)[] = ["flow_id", "place"];
const merge = {
  state: "replace",
  firing_id: "replace",
  app_id: "replace",
  message: "replace",
  output: "replace",
} as const;

/** The flows' part of a commit. */
export class FlowChanges {
  readonly madeUp: MadeUpRow[] = [];
  readonly #created: { run: LiveRun; progress: FlowProgress; spec: object; times: number[] }[] = [];
  readonly #updated = new Set<FlowProgress>();
  readonly #tasks = new Map<Task, FlowProgress>();
  readonly #items: FlowTaskRow[][] = [];

  /** The run may be one that this commit makes. */
  create(run: LiveRun, progress: FlowProgress, spec: object, times: number[] = []): void {
    this.#created.push({ run, progress, spec, times });
  }

  update(progress: FlowProgress, task?: Task): void {
    this.#updated.add(progress);
    if (task) this.#tasks.set(task, progress);
  }

  addItems(progress: FlowProgress, items: Task[]): void {
    this.#updated.add(progress);
    this.#items.push(items.map((item) => toTaskRow(item, progress)));
  }

  freeze(): Step {
    const flows = this.#created.map(({ run: { id, firing, job }, progress }) => {
      this.#updated.delete(progress);
      const kind = flowKindToNumber(firing.coordinates as FlowKind);
      return { ...progress, id: firing.id, run_id: id, app_id: job.app.id, job_id: job.id, kind };
    });
    const specs = this.#created.map(({ run, spec, times }) => ({
      id: run.firing.id,
      spec: JSON.stringify(spec),
      times: JSON.stringify(times),
    }));
    const updates = [...this.#updated].map((progress) => ({ ...progress }));
    const tasks = [...this.#tasks].map(([task, progress]) => toTaskRow(task, progress));
    return async (trx) => {
      await insertMany(trx, "flow", flows);
      await insertMany(trx, "flow_spec", specs);
      await updateMany(trx, "flow", "id", updates);
      // One call at a time, since a later one may replace the items of an earlier one.
      for (const items of this.#items) await insertMany(trx, "flow_task", items, { key, merge: { item: "replace" } });
      await insertMany(trx, "flow_task", tasks, { key, merge });
      await insertMany(trx, "made_up", this.madeUp, { key: ["job_id", "scheduled_at"], merge: {} });
    };
  }
}

function toTaskRow({ place, state, fired, message, item, output }: Task, { id }: FlowProgress): FlowTaskRow {
  return {
    flow_id: id,
    place,
    state: taskStateToNumber(state),
    firing_id: fired?.id ?? 0,
    app_id: fired?.appId ?? 0,
    message,
    item,
    output,
  };
}
