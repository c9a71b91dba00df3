import {
  type FlowKind,
  flowKindFromJSON,
  flowKindToNumber,
  Origin,
  originToNumber,
  RunReason,
  RunState,
  runReasonToNumber,
  runStateToNumber,
} from "../../proto/gen/tickwheel/v1/run.js";
import type { TraceContext } from "../../proto/gen/tickwheel/v1/work.js";
import type { StoredInputs } from "../../sql/open-runs.js";
import type { RunDetailRow, RunProgress, RunRow } from "../../sql/tables/runs.js";
import type { Lane } from "../dispatch/lanes.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import type { Given, TaskLink } from "../flows/letters.js";
import type { LiveJob } from "../jobs/live-job.js";

export function isFinal(state: RunState): boolean {
  return state !== RunState.SCHEDULED && state !== RunState.WAITING && state !== RunState.RUNNING;
}

/** Where a run is in the owner's memory. Up to `marking`, it provably has not reached an executor. */
export const Phase = {
  /** In the wheel, or on its way there. */
  ahead: 0,
  /** Behind an earlier run of its job. */
  blocked: 1,
  /** Being routed, or waiting for an executor. */
  routing: 2,
  /** In its executor's outbox. */
  queued: 3,
  /** Its executor is being written down, after which it is sent. */
  marking: 4,
  /** An earlier owner may have sent it. Its executor will say. */
  unsure: 5,
  sent: 6,
  /** Final, but its handler has not returned. */
  overdue: 7,
  ended: 8,
  /** The admin itself holds it open, until its flow ends. */
  coordinating: 9,
} as const;
export type Phase = (typeof Phase)[keyof typeof Phase];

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

/** An open run, in its owner's memory. Every field starts with a value, so that all runs have one shape. */
export class LiveRun {
  /** 0 until the commit that inserts it begins. */
  id = 0;
  phase: Phase = Phase.ahead;
  state: RunState = RunState.SCHEDULED;
  reason: RunReason = RunReason.UNSPECIFIED;
  /** The executor that its row names. */
  executor: LiveExecutor | undefined = undefined;
  /** Its row is as it was inserted, so it can go to `executor` without a write. */
  routedAhead = false;
  /** Where its route would like it to go. */
  choice: LiveExecutor | undefined = undefined;
  lane: Lane | undefined = undefined;
  /** It is in `open_run`. */
  listed = false;
  /** The next commit writes it. */
  changed = false;
  /** It waited behind an earlier run, so its start says nothing about lateness. */
  wasBlocked = false;
  /** When it stops waiting for an executor. */
  deadline: number | undefined = undefined;
  /** Goes up each time it awaits a probe or a commit, so that the answer to an earlier wait is ignored. */
  ticket = 0;
  killedFor: RunReason | undefined = undefined;

  /** For an HTTP executor: that it took the run, and when it last seemed to have it, on the monotonic clock. */
  accepted = false;
  signOfLifeAt = 0;
  /** A later run of its job has reported from the same HTTP executor. */
  overtaken = false;
  startedAt = 0;
  endedAt = 0;
  message = "";
  logTail = "";
  output: string | undefined = undefined;
  missed: { last: number; count: number } | undefined = undefined;
  /** See RunSet. */
  placeInJob = 0;
  placeInLane = 0;
  placeOnExecutor = 0;
  readonly job: LiveJob;

  constructor(
    readonly firing: Firing,
    readonly shard: number,
    /** 0 for a broadcast that has not been split yet. */
    public shardTotal: number,
    readonly attempt: number,
    readonly retryAt: number,
  ) {
    this.job = firing.job;
    this.job.runs.add(this);
    firing.openRun();
  }

  get dueAt(): number {
    return this.firing.dueAt;
  }

  get unsent(): boolean {
    return this.phase <= Phase.marking;
  }

  /** It goes to no executor, but holds a flow open. */
  get coordinating(): boolean {
    const { coordinates, origin } = this.firing;
    return coordinates !== undefined || (this.job.isFlow && origin !== Origin.MAP_REDUCE);
  }

  /** It is, or may be, on its executor and has no result. */
  get handedOver(): boolean {
    return this.phase === Phase.sent || this.phase === Phase.unsure;
  }

  /** Its job was stopped or deleted after it was handed over. Should it turn out not to have arrived, it is cancelled. */
  get recalled(): boolean {
    return this.reason === RunReason.JOB_STOPPED || this.reason === RunReason.JOB_DELETED;
  }

  toProgress(): RunProgress {
    return {
      id: this.id,
      shard_total: this.shardTotal,
      state: runStateToNumber(this.state),
      reason: runReasonToNumber(this.reason),
      executor_id: this.executor?.id ?? 0,
      started_at: this.startedAt,
      ended_at: this.endedAt,
    };
  }

  toRow(): RunRow {
    const { firing, job } = this;
    return {
      id: this.id,
      shard_total: this.shardTotal,
      state: runStateToNumber(this.state),
      reason: runReasonToNumber(this.reason),
      executor_id: this.executor?.id ?? 0,
      started_at: this.startedAt,
      ended_at: this.endedAt,
      due_second: Math.floor(firing.dueAt / 1000),
      job_id: job.id,
      due_at: firing.dueAt,
      origin: originToNumber(firing.origin),
      origin_id: firing.origin === Origin.SCHEDULE ? 0 : firing.originId || firing.id,
      shard: this.shard,
      attempt: this.attempt,
      app_id: job.app.id,
      firing_id: firing.id,
      scheduled_at: firing.scheduledAt,
      retry_at: this.retryAt,
    };
  }

  /** Undefined when there is nothing to store. What its firing was given is stored only with a new run. */
  toDetail(isNew: boolean): RunDetailRow | undefined {
    const { param, executors, trace, task, given, coordinates } = this.firing;
    const hasInputs = isNew && (param !== undefined || executors || trace || task || given);
    if (!hasInputs && !coordinates && !this.message && !this.logTail && !this.missed && !this.output) return undefined;
    const json = (value: object | undefined): string | null => (isNew && value ? JSON.stringify(value) : null);
    return {
      ...emptyDetail(this.id),
      param: isNew ? (param ?? null) : null,
      executors: json(executors),
      trace: json(trace),
      task: json(task),
      given: json(given),
      output: this.output ?? null,
      flow_kind: coordinates ? flowKindToNumber(coordinates) : null,
      message: this.message,
      log_tail: this.logTail,
      missed_last_at: this.missed?.last ?? 0,
      missed_count: this.missed?.count ?? 0,
    };
  }
}

export function emptyDetail(runId: number): RunDetailRow {
  return {
    run_id: runId,
    param: null,
    executors: null,
    trace: null,
    message: "",
    log_tail: "",
    missed_last_at: 0,
    missed_count: 0,
    late_state: 0,
    late_message: "",
  };
}
