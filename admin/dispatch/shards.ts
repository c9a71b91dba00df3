import { Route } from "../../proto/gen/tickwheel/v1/job.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import type { LiveRun } from "../runs/live-run.js";
import { candidates } from "./routes.js";

/** Where each shard of a due firing should go, by index. Empty while it must wait for an executor. */
export function spread(run: LiveRun): (LiveExecutor | undefined)[] {
  const { job } = run;
  // It was edited after this firing was made.
  if (job.routing !== Route.SHARDING_BROADCAST) return [undefined];
  if (!job.spec.shards) return oneOnEach(candidates(run));
  const executors = candidates(run).filter(({ available }) => available);
  if (!executors.length) return [];
  // Jobs begin at different executors, so that those with few shards do not all load the first.
  return Array.from({ length: job.spec.shards }, (_, index) => executors[(job.id + index) % executors.length]);
}

/** Each executor that is there, or expected back. */
function oneOnEach(executors: LiveExecutor[]): LiveExecutor[] {
  const present = executors.filter(({ expected }) => expected);
  const connected = new Set(present.filter(({ link }) => link).map(({ name }) => name));
  // An instance without a stream whose name is connected again has been restarted.
  return connected.size ? present.filter(({ link, name }) => link || !connected.has(name)) : [];
}
