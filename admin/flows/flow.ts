import { TaskState, taskStateFromJSON } from "../../proto/gen/tickwheel/v1/flow.js";
import { RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import type { FlowProgress, FlowTaskRow } from "../../sql/tables/flows.js";
import type { Term } from "../cluster/term.js";
import type { LiveRun } from "../runs/live-run.js";
import type { Fired, Report, Start, TaskLink } from "./letters.js";

/** A step, an item or a time, in the memory of its flow's owner. */
export interface Task {
  readonly place: number;
  state: TaskState;
  /** Its latest firing, which before a report is that of an earlier attempt of the flow. */
  fired: Fired | undefined;
  message: string;
  item: string;
  output: string;
}

export function newTask(place: number, item = ""): Task {
  return { place, state: TaskState.PENDING, fired: undefined, message: "", item, output: "" };
}

export function storedTask({ place, state, firing_id: id, app_id: appId, message, item, output }: FlowTaskRow): Task {
  return { place, state: taskStateFromJSON(state), fired: id ? { id, appId } : undefined, message, item, output };
}

export function newProgress(id: number, total: number): FlowProgress {
  const counts = { running: 0, succeeded: 0, failed: 0, skipped: 0 };
  return { id, total, ...counts, next_place: 0, listed_by: 0, listed: 0, listed_bytes: 0 };
}

export function hasFailed({ state }: Task): boolean {
  return state === TaskState.FAILED || state === TaskState.CANCELLED;
}

/** How a flow ends once no task is left to run. */
export interface Verdict {
  succeeded: boolean;
  message: string;
  output?: string;
  /** For the flow around this one. It may come from another app, so it is not stored with the run. */
  passedOn?: string;
}

type Order = Pick<Start, "origin" | "param" | "given" | "trace"> & {
  scheduledAt?: number;
  link?: Pick<TaskLink, "step" | "stage" | "overlaps">;
};

const COUNTS: Partial<Record<TaskState, "running" | "succeeded" | "failed" | "skipped">> = {
  [TaskState.RUNNING]: "running",
  [TaskState.SUCCEEDED]: "succeeded",
  [TaskState.FAILED]: "failed",
  [TaskState.CANCELLED]: "failed",
  [TaskState.SKIPPED]: "skipped",
};

/**
 * One attempt of a flow. A task's state changes in the same commit as the letter that goes with it is sent or taken, so
 * each task starts once. What to do next follows from the stored states alone, so a new owner only has to advance it.
 */
export abstract class Flow {
  protected readonly running = new Map<number, Task>();
  /** The whole may take this long, or for ever with 0. */
  protected timeoutMs = 0;
  #timedOut = false;
  #cancelled = false;

  constructor(
    protected readonly term: Term,
    readonly run: LiveRun,
    readonly progress: FlowProgress,
  ) {}

  /** Reads the tasks of a flow that has begun before. It changes nothing outside this object. */
  abstract load(): Promise<void>;
  /** For a further attempt: what is to be repeated becomes pending. */
  abstract reopen(): void;
  /** Starts the tasks that may start now. */
  protected abstract startTasks(): void;
  /** Asked while no task is running. Undefined if one has yet to start. */
  protected abstract verdict(): Verdict | undefined;
  protected abstract jobOf(task: Task): number;
  protected taskEnded(_task: Task): void {}

  advance(): void {
    const { run } = this;
    this.#timedOut ||= this.#expired;
    const stopped = run.killedFor !== undefined || this.#timedOut;
    if (stopped && !this.#cancelled) this.#cancel([...this.running.values()]);
    else if (!stopped && !run.job.deleted) this.startTasks();
    if (this.running.size) return;
    const verdict = this.verdict();
    if (verdict?.succeeded) this.#end(RunState.SUCCEEDED, verdict);
    else if (run.killedFor) this.#end(RunState.CANCELLED);
    else if (this.#timedOut)
      this.#end(RunState.TIMED_OUT, { message: `It took more than ${this.timeoutMs / 1000} s.` });
    else if (verdict) this.#end(RunState.FAILED, verdict);
    else if (run.job.deleted) this.#end(RunState.CANCELLED, undefined, RunReason.JOB_DELETED);
  }

  /** Twice a second. */
  check(): void {
    if (!this.#timedOut && this.#expired) this.term.flows.advanceSoon(this);
  }

  /** Reports may overtake each other, and come twice. */
  hear({ place, state, fired, message, output }: Report): void {
    const task = this.running.get(place);
    if (!task) return;
    task.fired = fired ?? task.fired;
    this.setState(task, state, message, output);
    if (state !== TaskState.RUNNING) this.term.flows.advanceSoon(this);
    else if (this.#cancelled) this.#cancel([task]);
  }

  protected start(task: Task, { link, scheduledAt, ...order }: Order): void {
    const { id: runId, job, firing } = this.run;
    const resumes = task.fired?.id;
    task.fired = undefined;
    this.setState(task, TaskState.RUNNING);
    this.term.inbox.send(this.jobOf(task), undefined, {
      kind: "start",
      task: { runId, appId: job.app.id, place: task.place, ...link },
      scheduledAt: scheduledAt ?? firing.scheduledAt,
      resumes,
      ...order,
    });
  }

  protected setState(task: Task, state: TaskState, message = "", output = ""): void {
    const [was, is] = task.place < 0 ? [] : [COUNTS[task.state], COUNTS[state]];
    if (was) this.progress[was]--;
    if (is) this.progress[is]++;
    task.state = state;
    task.message = message;
    task.output = output;
    this.term.ledger.changes.flows.update(this.progress, task);
    if (state === TaskState.RUNNING) return void this.running.set(task.place, task);
    this.running.delete(task.place);
    if (state !== TaskState.PENDING) this.taskEnded(task);
  }

  get #expired(): boolean {
    return this.timeoutMs > 0 && this.term.clock.now() >= this.run.startedAt + this.timeoutMs;
  }

  /** One letter for each job. A task that is not known to have been fired gets another once it is. */
  #cancel(tasks: Task[]): void {
    this.#cancelled = true;
    const byAddress = new Map(tasks.map((task) => [`${this.jobOf(task)} ${task.fired?.appId}`, task]));
    for (const task of byAddress.values())
      this.term.inbox.send(this.jobOf(task), task.fired?.appId, { kind: "cancel", runId: this.run.id });
  }

  #end(state: RunState, verdict?: Omit<Verdict, "succeeded">, reason?: RunReason): void {
    const { run, term } = this;
    term.flows.forget(this);
    run.message = verdict?.message ?? "";
    run.output = verdict?.output || undefined;
    if (run.firing.task) run.firing.outputs = [verdict?.passedOn ?? run.output ?? ""];
    term.outcomes.end(run, state, reason);
  }
}
