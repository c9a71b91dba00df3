import { TaskState, taskStateToNumber } from "../../proto/gen/tickwheel/v1/flow.js";
import type { MapReduce } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin } from "../../proto/gen/tickwheel/v1/run.js";
import { Stage } from "../../proto/gen/tickwheel/v1/work.js";
import { findTasks, readTaskPage } from "../../sql/flows.js";
import type { FlowProgress } from "../../sql/tables/flows.js";
import type { Term } from "../cluster/term.js";
import type { LiveRun } from "../runs/live-run.js";
import { hasFailed, newTask, storedTask, type Task, type Verdict } from "./flow.js";
import { ListFlow, PAGE, type Page } from "./list-flow.js";

export const SPLIT_PLACE = -1;
export const REDUCE_PLACE = -2;

const UNSUCCESSFUL = [TaskState.PENDING, TaskState.FAILED, TaskState.CANCELLED].map(taskStateToNumber);

export interface MapReduceSpec extends MapReduce {
  param: string;
}

/** One run that lists the items, a run for each, and one that reads their outputs. */
export class MapReduceFlow extends ListFlow {
  protected readonly concurrency: number;
  #split = newTask(SPLIT_PLACE);
  #reduce = newTask(REDUCE_PLACE);

  constructor(
    term: Term,
    run: LiveRun,
    progress: FlowProgress,
    private readonly spec: MapReduceSpec,
  ) {
    super(term, run, progress);
    this.concurrency = spec.concurrency;
  }

  override async load(): Promise<void> {
    await super.load();
    for (const task of (await findTasks(this.term.database, this.progress.id, { before: 0 })).map(storedTask)) {
      if (task.place === SPLIT_PLACE) this.#split = task;
      else this.#reduce = task;
      if (task.state === TaskState.RUNNING) this.running.set(task.place, task);
    }
  }

  override reopen(): void {
    super.reopen();
    for (const task of [this.#split, this.#reduce].filter(hasFailed)) this.setState(task, TaskState.PENDING);
  }

  protected override startTasks(): void {
    if (!this.run.job.spec.mapReduce) return;
    if (this.#split.state === TaskState.PENDING) this.#start(this.#split, Stage.SPLIT);
    if (this.#split.state !== TaskState.SUCCEEDED || this.#reduce.state !== TaskState.PENDING) return;
    super.startTasks();
    if (this.exhausted && !this.running.size && !this.#tooManyFailed) this.#start(this.#reduce, Stage.REDUCE);
  }

  protected verdict(): Verdict | undefined {
    const { failed, total } = this.progress;
    const message = failed ? `${failed} of ${total} items failed.` : "";
    const failure = (why: string): Verdict => ({ succeeded: false, message: why });
    if (this.#reduce.state === TaskState.SUCCEEDED) return { succeeded: true, message, output: this.#reduce.output };
    if (hasFailed(this.#split)) return failure(`The run that lists the items failed: ${this.#split.message}`);
    if (hasFailed(this.#reduce)) return failure(`The run that reads the outputs failed: ${this.#reduce.message}`);
    if (this.#tooManyFailed && this.exhausted) return failure(message);
    const { deleted, spec } = this.run.job;
    return deleted || spec.mapReduce ? undefined : failure("The job is no longer a map-reduce job.");
  }

  protected override taskEnded({ place, state }: Task): void {
    if (place === SPLIT_PLACE && state === TaskState.SUCCEEDED) this.progress.total = this.progress.listed;
  }

  protected async readPage(from: number): Promise<Page> {
    const { id, total } = this.progress;
    await this.term.ledger.committed();
    const filter = { from, before: total, states: UNSUCCESSFUL };
    const { rows, next = total } = await readTaskPage(this.term.database, id, filter, PAGE);
    return { tasks: rows.map(({ place, item }) => newTask(place, item)), next };
  }

  protected startTask(task: Task): void {
    this.#start(task, Stage.MAP);
  }

  get #tooManyFailed(): boolean {
    return this.progress.failed > this.spec.toleratedFailures;
  }

  #start(task: Task, stage: Stage): void {
    const { given, trace } = this.run.firing;
    const mapReduce = { stage, item: task.item, index: Math.max(0, task.place), total: this.progress.total };
    // Its row has the item already, and an earlier firing was no flow.
    [task.item, task.fired] = ["", undefined];
    this.start(task, {
      origin: Origin.MAP_REDUCE,
      link: { stage, overlaps: true },
      param: this.spec.param,
      ...(stage === Stage.MAP
        ? { given: { workflowParam: given?.workflowParam, mapReduce } }
        : { given: { ...given, mapReduce }, trace }),
    });
  }
}
