import { type Backfill, TaskState } from "../../proto/gen/tickwheel/v1/flow.js";
import { Origin } from "../../proto/gen/tickwheel/v1/run.js";
import { findTaskStates, findTimes } from "../../sql/flows.js";
import { findMadeUp } from "../../sql/missed-times.js";
import type { FlowProgress } from "../../sql/tables/flows.js";
import type { Term } from "../cluster/term.js";
import type { LiveRun } from "../runs/live-run.js";
import { newTask, storedTask, type Task, type Verdict } from "./flow.js";
import { ListFlow, PAGE, type Page } from "./list-flow.js";

/** Fires the job for each of a list of past times. */
export class BackfillFlow extends ListFlow {
  protected readonly concurrency: number;
  #times: number[] = [];
  readonly #madeUp = new WeakSet<Task>();

  constructor(
    term: Term,
    run: LiveRun,
    progress: FlowProgress,
    private readonly spec: Backfill,
  ) {
    super(term, run, progress);
    this.concurrency = spec.concurrency;
  }

  override async load(): Promise<void> {
    await super.load();
    this.#times = await findTimes(this.term.database, this.progress.id);
  }

  protected verdict(): Verdict | undefined {
    const { failed, total } = this.progress;
    if (!this.exhausted) return undefined;
    return { succeeded: !failed, message: failed ? `${failed} of ${total} times failed.` : "" };
  }

  protected async readPage(from: number): Promise<Page> {
    const { database } = this.term;
    const times = this.#times.slice(from, from + PAGE);
    const next = from + times.length;
    const rows = await findTaskStates(database, this.progress.id, { from, before: next });
    const earlier = new Map(rows.map((row) => [row.place, storedTask(row)]));
    const madeUp = this.spec.range?.onlyMissed
      ? await findMadeUp(database, this.run.job.id, times[0] ?? 0, times.at(-1) ?? 0)
      : undefined;
    const tasks = times.flatMap((time, index) => {
      const before = earlier.get(from + index);
      if (before?.state === TaskState.SUCCEEDED) return [];
      const task = newTask(from + index, String(time));
      task.fired = before?.fired;
      if (madeUp?.has(time)) this.#madeUp.add(task);
      return [task];
    });
    return { tasks, next };
  }

  protected startTask(task: Task): void {
    const { overlap: overlaps, param } = this.spec;
    if (this.#madeUp.has(task)) this.setState(task, TaskState.SKIPPED, "It has been made up for meanwhile.");
    else this.start(task, { origin: Origin.BACKFILL_TIME, link: { overlaps }, scheduledAt: Number(task.item), param });
  }
}
