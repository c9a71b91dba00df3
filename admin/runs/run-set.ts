import type { LiveRun } from "./live-run.js";

/**
 * An unordered set of runs. Each run keeps its own place, and so can be in only one set of each kind. A Set would
 * allocate a new table every few runs that pass through it, which is most of what a short run costs.
 */
export class RunSet {
  /** Most hold one run at a time, and an empty array would grow by 17 places for it. */
  readonly #runs: (LiveRun | undefined)[] = new Array(1);
  size = 0;

  constructor(private readonly place: "placeInJob" | "placeInLane" | "placeOnExecutor") {}

  /** Any one of them. */
  get one(): LiveRun | undefined {
    return this.#runs[0];
  }

  has(run: LiveRun): boolean {
    return this.#runs[run[this.place]] === run;
  }

  add(run: LiveRun): void {
    if (this.has(run)) return;
    run[this.place] = this.size;
    this.#runs[this.size++] = run;
  }

  delete(run: LiveRun): boolean {
    if (!this.has(run)) return false;
    const last = this.#runs[--this.size] as LiveRun;
    last[this.place] = run[this.place];
    this.#runs[run[this.place]] = last;
    this.#runs[this.size] = undefined;
    return true;
  }

  some(test: (run: LiveRun) => boolean): boolean {
    for (let index = 0; index < this.size; index++) if (test(this.#runs[index] as LiveRun)) return true;
    return false;
  }

  /** Over a copy, so the set may change meanwhile. */
  [Symbol.iterator](): Iterator<LiveRun> {
    return (this.#runs.slice(0, this.size) as LiveRun[]).values();
  }
}
