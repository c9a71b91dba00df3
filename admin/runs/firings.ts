import { Route } from "../../proto/gen/tickwheel/v1/job.js";
import { DAY, durationMs } from "../../proto/time.js";
import type { RunRow } from "../../sql/tables/runs.js";
import type { Changes } from "../cluster/changes.js";
import type { Term } from "../cluster/term.js";
import { chooseAhead } from "../dispatch/routes.js";
import type { Firing } from "./live-firing.js";
import { LiveRun } from "./live-run.js";

/** For one admin. Past it the pre-read waits, so times become late and then missed, and manual triggers are refused. */
export const MAX_OPEN_RUNS = 1_000_000;

/** Makes runs: each is routed ahead, written, and put in the wheel once it is on disk. */
export class Firings {
  #forWheel?: { changes: Changes; runs: LiveRun[] };

  constructor(private readonly term: Term) {}

  /** Without `shard`, the job's route decides whether it is sharded. */
  fire(firing: Firing, shard?: { index: number; total: number }): LiveRun {
    const broadcast = firing.job.routing === Route.SHARDING_BROADCAST;
    return this.#send(new LiveRun(firing, shard?.index ?? 0, shard?.total ?? (broadcast ? 0 : 1), 1, 0));
  }

  retry(failed: LiveRun): LiveRun {
    const policy = failed.job.spec.retry;
    const delay = Math.min(DAY, durationMs(policy?.delay) * (policy?.backoff ?? 1) ** (failed.attempt - 1) || 0);
    const retryAt = this.term.clock.now() + Math.round(delay);
    const run = new LiveRun(failed.firing, failed.shard, failed.shardTotal, failed.attempt + 1, retryAt);
    // A shard stays with its executor while that lives.
    if (failed.shardTotal > 1) run.choice = failed.executor;
    return this.#send(run);
  }

  /** A further attempt of a run whose firing had ended. */
  again(firing: Firing, last: RunRow): LiveRun {
    return this.#send(new LiveRun(firing, last.shard, last.shard_total || 1, last.attempt + 1, 0));
  }

  /** Only writes it: the caller sees to the rest. */
  create(firing: Firing, shard = 0, shardTotal = 1, attempt = 1): LiveRun {
    const run = new LiveRun(firing, shard, shardTotal, attempt, 0);
    this.term.ledger.changes.runs.create(run);
    return run;
  }

  #send(run: LiveRun): LiveRun {
    const { ledger, wheel } = this.term;
    const { changes } = ledger;
    // A retry may be far off, and a route that is written down must be answered for by its executor.
    if (!run.retryAt && !run.coordinating) {
      run.executor = run.choice = chooseAhead(run);
      run.routedAhead = run.executor !== undefined;
    }
    changes.runs.create(run);
    if (this.#forWheel?.changes !== changes) {
      const runs: LiveRun[] = [];
      this.#forWheel = { changes, runs };
      ledger.afterCommit(() => wheel.add(runs));
    }
    this.#forWheel.runs.push(run);
    return run;
  }
}
