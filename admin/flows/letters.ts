// What a flow and its tasks' firings tell each other. They may have different owners, so nothing else joins them.
import type { TaskState } from "../../proto/gen/tickwheel/v1/flow.js";
import type { Origin } from "../../proto/gen/tickwheel/v1/run.js";
import type { Stage, TraceContext, Trigger } from "../../proto/gen/tickwheel/v1/work.js";

/** Which task a firing is. It is stored with each of the firing's runs. */
export interface TaskLink {
  /** The flow's coordinating run, and its app. */
  runId: number;
  appId: number;
  place: number;
  step?: string;
  stage?: Stage;
  /** The job's block strategy does not apply to it. */
  overlaps?: boolean;
}

/** What a flow hands to a task's handler. */
export type Given = Partial<Pick<Trigger, "inputs" | "workflowParam" | "mapReduce">>;

/** To a job: fire for this task. */
export interface Start {
  kind: "start";
  origin: Origin;
  task: TaskLink;
  scheduledAt: number;
  param?: string;
  given?: Given;
  trace?: TraceContext;
  /** The task's earlier firing. If that was a flow, it goes on. */
  resumes?: number;
}

/** To a flow: its task has been fired, or has ended. */
export interface Report {
  kind: "report";
  runId: number;
  place: number;
  state: TaskState;
  fired?: Fired;
  message?: string;
  output?: string;
}

/** A task's firing. Its id is known from the commit that makes it. */
export interface Fired {
  readonly id: number;
  readonly appId: number;
}

/** To a job: kill its firings that are tasks of this coordinating run. */
export interface Cancel {
  kind: "cancel";
  runId: number;
}

export type Letter = Start | Report | Cancel;
