import { TaskState, taskStateToNumber } from "../../proto/gen/tickwheel/v1/flow.js";
import { findTaskStates } from "../../sql/flows.js";
import { candidates } from "../dispatch/routes.js";
import { MAX_OPEN_RUNS } from "../runs/firings.js";
import { Flow, storedTask, type Task } from "./flow.js";

export const PAGE = 1000;

/** Tasks that are yet to run, in order, and the place after the last that was looked at. */
export interface Page {
  tasks: Task[];
  next: number;
}

/** Works through a list of tasks of the flow's own job, some at a time. Only a page or two of it is in memory. */
export abstract class ListFlow extends Flow {
  protected abstract readonly concurrency: number;
  #ahead: Task[] = [];
  #taken = 0;
  #readThrough = this.progress.next_place;
  #pageLength = 0;
  #reading = false;

  /** Leaves out the tasks that have succeeded. */
  protected abstract readPage(from: number): Promise<Page>;
  protected abstract startTask(task: Task): void;

  async load(): Promise<void> {
    const states = [taskStateToNumber(TaskState.RUNNING)];
    for (const row of await findTaskStates(this.term.database, this.progress.id, { from: 0, states }))
      this.running.set(row.place, storedTask(row));
  }

  reopen(): void {
    Object.assign(this.progress, { failed: 0, skipped: 0, next_place: 0 });
    this.#readThrough = 0;
    this.term.ledger.changes.flows.update(this.progress);
  }

  /** The flow itself fills the executors, so its tasks wait for room for as long as one is connected. */
  override check(): void {
    const { app, runs } = this.run.job;
    if (!app.waiting.size || !candidates(this.run).some(({ ready }) => ready)) return;
    for (const run of runs) if (run.firing.task?.runId === this.run.id) run.deadline = undefined;
  }

  /** Every task of the list has been started. */
  protected get exhausted(): boolean {
    const { total, succeeded, failed, skipped, running } = this.progress;
    if (succeeded + failed + skipped + running >= total) return true;
    return this.#readThrough >= total && this.#taken === this.#ahead.length;
  }

  protected jobOf(): number {
    return this.run.job.id;
  }

  protected startTasks(): void {
    const { progress, running, term } = this;
    const limit = term.runs.size < MAX_OPEN_RUNS ? this.concurrency : 1;
    while (running.size < limit && this.#taken < this.#ahead.length) {
      const task = this.#ahead[this.#taken++] as Task;
      progress.next_place = task.place + 1;
      this.startTask(task);
    }
    const low = this.#ahead.length - this.#taken <= this.#pageLength / 2;
    if (low && !this.#reading && this.#readThrough < progress.total) void this.#read();
  }

  async #read(): Promise<void> {
    this.#reading = true;
    try {
      const { tasks, next } = await this.readPage(this.#readThrough);
      this.#ahead = [...this.#ahead.slice(this.#taken), ...tasks];
      this.#taken = 0;
      this.#pageLength = tasks.length;
      this.#readThrough = next;
      this.#reading = false;
      this.term.flows.advanceSoon(this);
    } catch (error) {
      this.term.fail(error);
    }
  }
}
