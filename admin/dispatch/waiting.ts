import { Route } from "../../proto/gen/tickwheel/v1/job.js";
import type { LiveRun } from "../runs/live-run.js";

/** Runs with the same key could go to the same executors, so when one finds none the rest need not look. */
export function waitingKey({ job, firing, shardTotal, choice }: LiveRun): string {
  const bound = shardTotal > 1 && !job.spec.shards ? choice?.id : "";
  const busyover = job.routing === Route.BUSYOVER ? job.id : "";
  return `${job.need.key}\n${bound}\n${busyover}\n${shardTotal === 0 && job.spec.shards}\n${firing.executors ?? ""}`;
}

/** An app's runs that wait for an executor, first come first served. */
export class WaitingRuns {
  readonly #queues = new Map<string, Set<LiveRun>>();
  readonly #keys = new Map<LiveRun, string>();

  get size(): number {
    return this.#keys.size;
  }

  all(): Iterable<LiveRun> {
    return this.#keys.keys();
  }

  /** A run that waits already keeps its place. */
  add(run: LiveRun, key: string): void {
    if (this.#keys.get(run) === key) return;
    this.delete(run);
    this.#keys.set(run, key);
    this.#queues.set(key, (this.#queues.get(key) ?? new Set<LiveRun>()).add(run));
  }

  delete(run: LiveRun): void {
    const key = this.#keys.size ? this.#keys.get(run) : undefined;
    if (key === undefined) return;
    this.#keys.delete(run);
    const queue = this.#queues.get(key);
    if (queue?.delete(run) && queue.size === 0) this.#queues.delete(key);
  }

  /** Calls `place` for the runs of each queue in turn, until one stays in it. */
  offer(place: (run: LiveRun) => void): void {
    for (const queue of [...this.#queues.values()]) {
      for (const run of queue) {
        place(run);
        if (queue.has(run)) break;
      }
    }
  }
}
