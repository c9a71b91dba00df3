import { type JobSpec, JobState, Route } from "../../proto/gen/tickwheel/v1/job.js";
import type { ScriptLanguage } from "../../proto/gen/tickwheel/v1/work.js";
import { durationMs, MINUTE } from "../../proto/time.js";
import type { JobMinuteRow } from "../../sql/tables/runs.js";
import { Lane } from "../dispatch/lanes.js";
import { RouteState } from "../dispatch/routes.js";
import type { LiveApp } from "../executors/live-app.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import type { LiveRun } from "../runs/live-run.js";
import { RunSet } from "../runs/run-set.js";
import { type Timetable, timetableOf } from "../schedule/timetable.js";
import type { JobRecord } from "./job-record.js";

/** What an executor must have to run a job. Equal needs have equal keys. */
export interface Need {
  key: string;
  handler: string;
  script: ScriptLanguage | undefined;
  labels: string[];
  /** XXL-JOB's protocol has no place for an item or an output. */
  stream: boolean;
}

const NONE: readonly LiveRun[] = [];

/** A job in its owner's memory, which it is while it is due soon, has open runs, or has just been used. */
export class LiveJob {
  readonly id: number;
  spec!: JobSpec;
  timetable!: Timetable;
  need!: Need;
  /** The route in effect: fixed shards go out like those of a broadcast. */
  routing!: Route;
  /** It is a workflow or a map-reduce job. */
  isFlow = false;
  maxLatenessMs = 0;
  timeoutMs = 0;
  /** It is gone from this app, and stays only for its open runs and to outdate rows that are still being read. */
  deleted = false;
  moved = false;

  readonly runs = new RunSet("placeInJob");
  openScheduledFirings = 0;
  /** How many runs wait in its lanes. */
  backlog = 0;
  /** Its runs that this admin has ended on its own say, in a commit that is not yet on disk. */
  unstoredEnds = 0;
  /** Since when its runs have found no executor. */
  starvedSince: number | undefined = undefined;
  /** Its latest records of missed times, and how far the last alarm about them reached. */
  missed = NONE;
  missedBefore = 0;
  /** The row that `job_minute` last got. */
  lastMinute: JobMinuteRow | undefined = undefined;
  /** Its last run to end succeeded. A wrong guess costs only time. */
  doingWell: boolean;
  /** How many loads in a row have found it unused. */
  idleLoads = 0;
  #route?: RouteState;
  readonly #clusterLane = new Lane(this, undefined);
  #executorLanes?: Map<LiveExecutor, Lane>;

  constructor(
    public record: JobRecord,
    readonly app: LiveApp,
  ) {
    this.id = record.id;
    this.doingWell = !record.failing;
    this.followRecord();
  }

  /** After the definition has changed. */
  followRecord(): void {
    const { spec, state, calendar } = this.record;
    this.spec = spec;
    this.timetable = timetableOf(state === JobState.SET_ASIDE ? undefined : spec.schedule, calendar);
    this.isFlow = spec.workflow !== undefined || spec.mapReduce !== undefined;
    const work = spec.script ? `\n${spec.script.language}` : spec.handler;
    const code = this.isFlow ? `\t${work}` : work;
    this.need = {
      key: spec.labels.length ? `${code}\n${spec.labels}` : code,
      handler: spec.handler,
      script: spec.script?.language,
      labels: spec.labels,
      stream: this.isFlow,
    };
    this.routing = spec.shards ? Route.SHARDING_BROADCAST : spec.route;
    this.maxLatenessMs = durationMs(spec.maxLateness) || MINUTE;
    this.timeoutMs = durationMs(spec.timeout);
  }

  get route(): RouteState {
    if (!this.#route) {
      this.#route = this.app.routeStates.get(this.id) ?? new RouteState();
      this.app.routeStates.set(this.id, this.#route);
    }
    return this.#route;
  }

  /** Without an executor, the lane across the cluster. */
  laneOn(executor: LiveExecutor | undefined): Lane {
    if (!executor) return this.#clusterLane;
    this.#executorLanes ??= new Map();
    let lane = this.#executorLanes.get(executor);
    if (!lane) {
      lane = new Lane(this, executor);
      this.#executorLanes.set(executor, lane);
    }
    return lane;
  }

  /** For an idle lane. The only one stays, since the next run would most often make it again. */
  dropLane(lane: Lane): void {
    const lanes = this.#executorLanes;
    if (lane.executor && lanes && lanes.size > 1 && lanes.get(lane.executor) === lane) lanes.delete(lane.executor);
  }

  hasRunOn(executor: LiveExecutor, except: LiveRun): boolean {
    const own = this.#executorLanes?.get(executor);
    const lane = own?.holders.size ? own : this.#clusterLane;
    return lane.holders.some((run) => run !== except && executor.runs.has(run));
  }
}
