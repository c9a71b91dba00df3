import { SECOND } from "../../../proto/time.js";
import { pause } from "../../base/clock.js";
import type { Surroundings } from "../../base/service.js";
import { Repeater } from "../../base/service.js";
import type { Firings } from "../runs/firings.js";
import type { LiveApp } from "../state/live-app.js";
import type { LiveApps } from "../state/live-apps.js";
import type { LiveJob } from "../state/live-job.js";
import type { Partition } from "../state/partition.js";
import type { EngineClock, Ledger } from "../state/ports.js";
import type { Planner } from "./planner.js";
import { PRE_READ_MS } from "./planner.js";
import type { StartsFirst } from "./starts-first.js";
import { LOOK_AGAIN_MS, RUNS_PER_COMMIT } from "./starts-first.js";
import { sizeOfTurn } from "./turn-size.js";

/** The pre-read gives way to runs that are due while it is further ahead than this. */
const LEAST_PRE_READ_MS = 3 * SECOND;
const EVERY_JOB = Number.MAX_SAFE_INTEGER;

interface Needs extends Surroundings {
  clock: EngineClock;
  ledger: Pick<Ledger, "changesOf" | "committed">;
  apps: Pick<LiveApps, "readyPartitions" | "values">;
  firings: Pick<Firings, "hasRoom">;
  planner: Pick<Planner, "needsLoading" | "beginLoading" | "plan" | "holdBack">;
  startsFirst: Pick<StartsFirst, "beforeReadingAhead" | "takeTurnToCatchUp">;
  evictIdleJobs(): void;
  /** Fills the partitions' timelines as far as each is `loadingThrough`. */
  loadDueJobs(partitions: Partition[]): Promise<void>;
  followCalendar(job: LiveJob): void;
}

interface Source {
  of: Partition | LiveApp;
  /** The app, if the times are of one app and are past already. */
  late: LiveApp | undefined;
  /** Plans up to that many times, and gives how many it has. */
  plan(budget: number): number;
}

/**
 * Turns the scheduled times of the next 5 s into runs on disk. Partitions take turns, each with its earliest times. So
 * does each app whose times were held back, because it had no room or would have kept its partition's others waiting.
 */
export class PreRead {
  readonly repeater: Repeater;
  /** The last commit did not hold all that was to be planned. */
  #behind = false;
  /** It left out an app that is busy with its earlier runs. */
  #passedOver = false;
  #turns = 0;
  readonly #lastTurns = new WeakMap<Source["of"], number>();
  readonly #sortedLengths = new WeakMap<LiveJob[], number>();

  constructor(private readonly needs: Needs) {
    this.repeater = new Repeater(needs, "Reading schedules", SECOND, (signal) => this.#pass(signal));
  }

  async #pass(signal: AbortSignal): Promise<void> {
    const { apps, clock, ledger, planner, startsFirst } = this.needs;
    const partitions = apps.readyPartitions();
    const stale = partitions.filter((partition) => planner.needsLoading(partition));
    if (stale.length) {
      this.needs.evictIdleJobs();
      planner.beginLoading(stale);
      // A job that was judged too far ahead for the timeline must be on disk before the load looks for it.
      await ledger.committed();
      await this.needs.loadDueJobs(stale);
    }
    // Lateness is judged at one instant, so that a job's missed times stay one stretch.
    const now = clock.now();
    while (!signal.aborted && !clock.holdsSchedules) {
      const earliest = Math.min(...partitions.map(({ timeline }) => timeline.earliest));
      if (earliest <= now + PRE_READ_MS)
        await startsFirst.beforeReadingAhead(earliest - LEAST_PRE_READ_MS - clock.now(), signal);
      this.#behind = !signal.aborted && this.#planSome(partitions, now);
      if (!this.#behind && !this.#passedOver) return;
      await ledger.committed();
      if (!this.#behind) await pause(clock, LOOK_AGAIN_MS, signal);
      // Those that are up to date must not wait for the end of a long pass.
      if (clock.now() - now > PRE_READ_MS - LEAST_PRE_READ_MS) return this.repeater.wake();
    }
  }

  /** True if there is more to do. */
  #planSome(partitions: Partition[], now: number): boolean {
    let budget = RUNS_PER_COMMIT;
    this.#passedOver = false;
    while (budget > 0) {
      const sources = [...this.#duePartitions(partitions, now), ...this.#heldBackApps(now)];
      if (!sources.length) return false;
      const share = Math.ceil(budget / sources.length);
      const lastTurn = ({ of }: Source): number => this.#lastTurns.get(of) ?? 0;
      for (const source of sources.sort((a, b) => lastTurn(a) - lastTurn(b))) {
        if (budget <= 0) break;
        this.#lastTurns.set(source.of, ++this.#turns);
        budget -= source.plan(sizeOfTurn(share, source.late?.executors.length ?? 0));
      }
    }
    return true;
  }

  *#duePartitions(partitions: Partition[], now: number): Generator<Source> {
    for (const partition of partitions.filter(({ ready }) => ready)) {
      const horizon = Math.min(now + PRE_READ_MS, partition.loadedThrough);
      const { timeline } = partition;
      // Where apps share the cursor, it goes on, and an app that is behind has its times held back.
      const onlyApp = partition.apps === 1 ? timeline.first()[0]?.app : undefined;
      if (timeline.earliest > horizon) partition.advanceCursor(horizon, EVERY_JOB);
      else if (!onlyApp || this.#hasTurn(onlyApp, timeline.earliest, now))
        yield {
          of: partition,
          late: timeline.earliest < now ? onlyApp : undefined,
          plan: (budget) => this.#planPartition(partition, horizon, budget, now),
        };
    }
  }

  *#heldBackApps(now: number): Generator<Source> {
    for (const app of this.needs.apps.values()) {
      const job = app.heldBack.first().at(-1);
      const time = app.heldBack.earliest;
      if (job && app.partition.ready && this.#mayPlan(job, time, now) && this.#hasTurn(app, time, now))
        yield { of: app, late: time < now ? app : undefined, plan: (budget) => this.#planHeldBack(app, budget, now) };
    }
  }

  #hasTurn(app: LiveApp, time: number, now: number): boolean {
    const hasTurn = time >= now || this.needs.startsFirst.takeTurnToCatchUp(app);
    this.#passedOver ||= !hasTurn;
    return hasTurn;
  }

  #planPartition(partition: Partition, horizon: number, budget: number, now: number): number {
    let planned = 0;
    while (planned < budget && partition.timeline.earliest <= horizon)
      planned += this.#planSlot(partition, budget - planned, now);
    this.needs.ledger.changesOf(partition).partitionChanged = true;
    return planned;
  }

  #planSlot(partition: Partition, budget: number, now: number): number {
    const { planner } = this.needs;
    const time = partition.timeline.earliest;
    const slot = partition.timeline.first();
    // A large slot is taken in many parts, and needs sorting again only if a job has joined it.
    if (this.#sortedLengths.get(slot) !== slot.length) slot.sort((a, b) => b.id - a.id);
    const jobs = slot.splice(-budget).reverse();
    this.#sortedLengths.set(slot, slot.length);
    if (slot.length === 0) partition.timeline.takeFirst();
    const holdsUpOthers = this.#behind && partition.apps > 1 && time < now + SECOND;
    for (const job of jobs) {
      partition.advanceCursor(time, job.id);
      if (!this.#isNextAt(job, time)) continue;
      if (holdsUpOthers || !this.#mayPlan(job, time, now)) planner.holdBack(job, time);
      else planner.plan(job, time, now, true);
    }
    return jobs.length;
  }

  #planHeldBack({ heldBack }: LiveApp, budget: number, now: number): number {
    const [time, slot] = [heldBack.earliest, heldBack.first()];
    let planned = 0;
    for (; planned < budget && slot.length && this.#mayPlan(slot.at(-1) as LiveJob, time, now); planned++) {
      const job = slot.pop() as LiveJob;
      if (this.#isNextAt(job, time)) this.needs.planner.plan(job, time, now, false);
    }
    if (slot.length === 0) heldBack.takeFirst();
    return planned;
  }

  /** A record of missed times takes no room. */
  #mayPlan(job: LiveJob, time: number, now: number): boolean {
    return this.needs.firings.hasRoom(job.app) || time <= job.tooLateThrough(now);
  }

  /** An edit leaves its old entry behind. */
  #isNextAt(job: LiveJob, time: number): boolean {
    if (job.record.calendar?.outdated) this.needs.followCalendar(job);
    return job.record.next === time;
  }
}
