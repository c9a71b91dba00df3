import { type FlowKind, flowKindFromJSON, Origin } from "../../proto/gen/tickwheel/v1/run.js";
import type { TraceContext } from "../../proto/gen/tickwheel/v1/work.js";
import type { StoredInputs } from "../../sql/open-runs.js";
import type { Given, TaskLink } from "../flows/letters.js";
import type { LiveJob } from "../jobs/live-job.js";

/** One occurrence of a job. It ends when the last attempt of its last shard has. */
export class Firing {
  /** That of its first run. */
  id = 0;
  param: string | undefined = undefined;
  /** The names or instance ids that a manual trigger gave. */
  executors: string[] | undefined = undefined;
  /** Of the call that asked for it, if that was traced. */
  trace: TraceContext | undefined = undefined;
  /** The task of a flow that it is, and what that flow hands to it. */
  task: TaskLink | undefined = undefined;
  given: Given | undefined = undefined;
  /** By shard, for its flow. */
  outputs: string[] | undefined = undefined;
  /** Set once it has a flow of its own. */
  coordinates: FlowKind | undefined = undefined;
  /** A shard has ended for good without success. */
  failed = false;
  /** How late the pre-read was for it, which was judged then and does not count again. */
  readLateBy = 0;
  #openRuns = 0;

  constructor(
    readonly job: LiveJob,
    readonly origin: Origin,
    readonly originId: number,
    readonly dueAt: number,
    readonly scheduledAt: number = dueAt,
  ) {}

  /** It comes from the job's schedule, and so stops with it. */
  get scheduled(): boolean {
    return this.origin === Origin.SCHEDULE || this.origin === Origin.MISFIRE;
  }

  /** It runs for a past time of its job. */
  get makesUp(): boolean {
    return this.origin === Origin.BACKFILL_TIME || this.origin === Origin.RERUN || this.origin === Origin.MISFIRE;
  }

  /** Its outcome is the job's, and so sets off children and alarms. */
  get speaksForJob(): boolean {
    return this.origin !== Origin.MAP_REDUCE && this.origin !== Origin.BACKFILL;
  }

  /** The job's block strategy does not apply to it. */
  get overlaps(): boolean {
    return this.origin === Origin.BACKFILL || this.task?.overlaps === true;
  }

  openRun(): void {
    if (this.#openRuns++ === 0 && this.scheduled) this.job.openScheduledFirings++;
  }

  /** True if that ends the firing. */
  closeRun(): boolean {
    if (--this.#openRuns > 0) return false;
    if (this.scheduled) this.job.openScheduledFirings--;
    return true;
  }
}

export type FiringInputs = Pick<Firing, "param" | "executors" | "trace" | "task" | "given" | "coordinates">;

export function readInputs({ param, executors, trace, task, given, flow_kind }: StoredInputs): FiringInputs {
  const parse = <T>(json: string | null | undefined): T | undefined => (json ? JSON.parse(json) : undefined);
  return {
    param: param ?? undefined,
    executors: parse(executors),
    trace: parse(trace),
    task: parse(task),
    given: parse(given),
    coordinates: flow_kind ? flowKindFromJSON(flow_kind) : undefined,
  };
}
