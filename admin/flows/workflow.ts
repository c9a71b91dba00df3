import { TaskState } from "../../proto/gen/tickwheel/v1/flow.js";
import { Condition, type Step } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin } from "../../proto/gen/tickwheel/v1/run.js";
import { findTasks } from "../../sql/flows.js";
import type { FlowProgress } from "../../sql/tables/flows.js";
import type { Term } from "../cluster/term.js";
import type { LiveRun } from "../runs/live-run.js";
import { Flow, hasFailed, newTask, storedTask, type Task, type Verdict } from "./flow.js";
import { MAX_INPUTS_BYTES } from "./limits.js";
import { joinOutputs, TOO_LARGE } from "./outputs.js";

const NAMED_IN_MESSAGE = 10;
/** Past this, further steps wait for some to end, so that a wide graph fills neither memory nor a commit. */
const MAX_INPUTS_UNDER_WAY = 16 * MAX_INPUTS_BYTES;

export interface WorkflowSpec {
  steps: Step[];
  timeoutMs: number;
  param: string;
}

interface Node {
  readonly step: Step;
  task: Task;
  readonly parents: { node: Node; on: Condition }[];
  readonly followers: { node: Node; on: Condition }[];
  /** How many of its parents have not ended. */
  awaited: number;
  inputsLength: number;
}

/** Starts each step once its parents have ended. */
export class WorkflowFlow extends Flow {
  readonly #nodes: Node[];
  #ready: Node[] = [];
  #inputsUnderWay = 0;

  constructor(
    term: Term,
    run: LiveRun,
    progress: FlowProgress,
    private readonly spec: WorkflowSpec,
  ) {
    super(term, run, progress);
    this.timeoutMs = spec.timeoutMs;
    this.#nodes = spec.steps.map((step, place) => ({
      step,
      task: newTask(place),
      parents: [],
      followers: [],
      awaited: 0,
      inputsLength: 0,
    }));
    const byName = new Map(this.#nodes.map((node) => [node.step.name, node]));
    for (const node of this.#nodes) {
      for (const { step, on } of node.step.after) {
        const parent = byName.get(step) as Node;
        node.parents.push({ node: parent, on });
        parent.followers.push({ node, on });
      }
    }
    this.#findReady();
  }

  /** Has each job's owner read it into memory before its step's turn. */
  preload(): void {
    const { inbox, jobs } = this.term;
    const later = this.#nodes.filter(({ awaited }) => awaited).map(({ step }) => step.jobId);
    for (const jobId of new Set(later)) if (!jobs.peek(jobId)) inbox.post(jobId, Origin.UNSPECIFIED, 0);
  }

  async load(): Promise<void> {
    for (const row of await findTasks(this.term.database, this.progress.id, {})) {
      const task = storedTask(row);
      this.#nodeOf(task).task = task;
      if (task.state === TaskState.RUNNING) this.running.set(task.place, task);
    }
    this.#findReady();
  }

  reopen(): void {
    const repeated = this.#nodes.filter((node) => node.task.state === TaskState.SKIPPED || isUnhandled(node));
    for (const { task } of repeated) this.setState(task, TaskState.PENDING);
    this.#findReady();
    this.preload();
  }

  protected startTasks(): void {
    // A step that is skipped adds to the list.
    while (this.#ready.length && this.#inputsUnderWay < MAX_INPUTS_UNDER_WAY) {
      const node = this.#ready.shift() as Node;
      if (node.parents.every(({ node: parent, on }) => meets(parent.task, on))) this.#start(node);
      else this.setState(node.task, TaskState.SKIPPED);
    }
  }

  protected verdict(): Verdict | undefined {
    if (!this.#nodes.every(hasEnded)) return undefined;
    const unhandled = this.#nodes.filter(isUnhandled);
    if (unhandled.length) return { succeeded: false, message: `Failed steps: ${names(unhandled)}.` };
    const handled = this.#nodes.filter(({ task }) => hasFailed(task));
    const message = handled.length ? `Failed steps that were handled: ${names(handled)}.` : "";
    const last = this.#nodes.filter(({ followers }) => !followers.length);
    return { succeeded: true, message, passedOn: this.run.firing.task?.step ? outputsOf(last) : undefined };
  }

  protected jobOf(task: Task): number {
    return this.#nodeOf(task).step.jobId;
  }

  protected override taskEnded(task: Task): void {
    const { followers, inputsLength } = this.#nodeOf(task);
    this.#inputsUnderWay -= inputsLength;
    for (const { node } of followers)
      if (--node.awaited === 0 && node.task.state === TaskState.PENDING) this.#ready.push(node);
  }

  #start(node: Node): void {
    const { step, task, parents } = node;
    const { given, trace } = this.run.firing;
    const inputs = parents.length ? outputsOf(parents.map((parent) => parent.node)) : (given?.inputs ?? "{}");
    if (inputs === TOO_LARGE) {
      const message = "The outputs of its parents are more than 1 MiB together: pass a reference to the data instead.";
      this.setState(task, TaskState.FAILED, message);
      return;
    }
    node.inputsLength = inputs.length;
    this.#inputsUnderWay += inputs.length;
    const workflowParam = this.spec.param || (given?.workflowParam ?? "");
    const link = { step: step.name };
    this.start(task, { origin: Origin.STEP, link, param: step.param, given: { inputs, workflowParam }, trace });
  }

  #findReady(): void {
    for (const node of this.#nodes) node.awaited = node.parents.filter((parent) => !hasEnded(parent.node)).length;
    this.#ready = this.#nodes.filter(({ awaited, task }) => !awaited && task.state === TaskState.PENDING);
  }

  #nodeOf({ place }: Task): Node {
    return this.#nodes[place] as Node;
  }
}

function hasEnded({ task }: Node): boolean {
  return task.state !== TaskState.PENDING && task.state !== TaskState.RUNNING;
}

function meets(parent: Task, on: Condition): boolean {
  return hasFailed(parent)
    ? on !== Condition.SUCCESS
    : parent.state === TaskState.SUCCEEDED && on !== Condition.FAILURE;
}

function isUnhandled({ task, followers }: Node): boolean {
  const handled = followers.some(({ node, on }) => on === Condition.FAILURE && node.task.state === TaskState.SUCCEEDED);
  return hasFailed(task) && !handled;
}

function outputsOf(nodes: Node[]): string {
  return joinOutputs(
    nodes.map(({ task }) => task.output),
    nodes.map(({ step }) => step.name),
  );
}

function names(nodes: Node[]): string {
  const shown = nodes.slice(0, NAMED_IN_MESSAGE).map(({ step }) => step.name);
  return shown.join(", ") + (nodes.length > shown.length ? ` and ${nodes.length - shown.length} more` : "");
}
