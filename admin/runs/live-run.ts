import { Origin, RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import type { Lane } from "../dispatch/lanes.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import type { LiveJob } from "../jobs/live-job.js";
import type { Firing } from "./live-firing.js";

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
  /** Its row in `job_minute` is known to allow for its success. */
  successAnnounced = false;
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
}
