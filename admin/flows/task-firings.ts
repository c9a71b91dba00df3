import { TaskState } from "../../proto/gen/tickwheel/v1/flow.js";
import { Route } from "../../proto/gen/tickwheel/v1/job.js";
import { RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { type RunResult, Stage } from "../../proto/gen/tickwheel/v1/work.js";
import { cutText, KIB } from "../../proto/text.js";
import { findFiring } from "../../sql/history/runs.js";
import type { Term } from "../cluster/term.js";
import type { LiveJob } from "../jobs/live-job.js";
import { Firing } from "../runs/live-firing.js";
import type { LiveRun } from "../runs/live-run.js";
import { toRunRow } from "../runs/run-rows.js";
import { type EarlierFiring, findShardOutputs, reopen } from "./earlier-firing.js";
import { closeList } from "./items.js";
import type { Cancel, Fired, Report, Start, TaskLink } from "./letters.js";
import { joinOutputs, jsonProblem } from "./outputs.js";

/** The job's side of a task: it fires when a flow says so, and tells the flow what came of it. */
export class TaskFirings {
  constructor(private readonly term: Term) {}

  start(
    job: LiveJob | undefined,
    { origin, task, scheduledAt, param, given, trace }: Start,
    earlier?: EarlierFiring,
  ): void {
    if (!job) {
      this.#report(task, { state: TaskState.FAILED, message: "Its job has been deleted." });
      return;
    }
    const { term } = this;
    const parts = { task, param, given, trace };
    const { firing } =
      earlier?.latest[0].app_id === job.app.id
        ? reopen(term, job, earlier, parts)
        : term.firings.fire(Object.assign(new Firing(job, origin, 0, term.clock.now(), scheduledAt), parts));
    this.#report(task, { state: TaskState.RUNNING, fired: firedOf(firing) });
  }

  cancel(job: LiveJob | undefined, { runId }: Cancel): void {
    for (const run of job?.runs ?? [])
      if (run.firing.task?.runId === runId) this.term.kills.kill(run, RunReason.KILLED);
  }

  /** Takes what a successful result brings. Gives the reason if the run fails by it. */
  accept(run: LiveRun, { output, itemCount }: RunResult): string | undefined {
    const { firing } = run;
    const problem = output && jsonProblem(output);
    if (problem) return `The run's output ${problem}.`;
    run.output = output?.toWellFormed() || undefined;
    if (firing.task?.stage === Stage.SPLIT) return closeList(this.term, run, itemCount);
    if (!firing.task || !run.output) return undefined;
    firing.outputs ??= [];
    firing.outputs[run.shard] = run.output;
    return undefined;
  }

  /** `last` is the run that ended the firing. */
  ended(last: LiveRun, task: TaskLink): void {
    const { firing, shardTotal } = last;
    const fired = firedOf(firing);
    if (firing.failed) {
      const state = last.state === RunState.CANCELLED ? TaskState.CANCELLED : TaskState.FAILED;
      this.#report(task, { state, fired, message: cutText(whyUnsuccessful(last), KIB) });
      return;
    }
    const outputs = Array.from({ length: shardTotal }, (_, shard) => firing.outputs?.[shard]);
    const sharded = shardTotal > 1 || (last.job.routing === Route.SHARDING_BROADCAST && !firing.coordinates);
    const output = sharded ? joinOutputs(outputs) : outputs[0];
    this.#report(task, { state: TaskState.SUCCEEDED, fired, output: task.step || task.stage ? output : undefined });
  }

  /** After a takeover: the outputs of the shards that had ended. */
  async restore(runs: LiveRun[]): Promise<void> {
    const { database } = this.term;
    const sharded = runs.filter(({ firing, shardTotal }) => firing.task?.step && shardTotal > 1);
    for (const [firing, run] of new Map(sharded.map((run) => [run.firing, run])))
      firing.outputs = await findShardOutputs(database, await findFiring(database, toRunRow(run)));
  }

  #report({ runId, appId, place }: TaskLink, news: Omit<Report, "kind" | "runId" | "place">): void {
    this.term.inbox.send(0, appId, { kind: "report", runId, place, ...news });
  }
}

function firedOf(firing: Firing): Fired {
  const appId = firing.job.app.id;
  if (firing.id) return { id: firing.id, appId };
  return {
    get id() {
      return firing.id;
    },
    appId,
  };
}

function whyUnsuccessful({ state, reason, message }: LiveRun): string {
  if (state === RunState.SUCCEEDED) return "One of its shards did not succeed.";
  const words = (name: string): string => name.split("_").slice(2).join(" ").toLowerCase();
  return message || `Its run ended as ${words(state)}${reason === RunReason.UNSPECIFIED ? "" : ` (${words(reason)})`}.`;
}
