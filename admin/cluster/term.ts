import type { Logger } from "pino";
import { SECOND } from "../../proto/time.js";
import type { Database } from "../../sql/database.js";
import { DatabaseUnavailable } from "../../sql/errors.js";
import { partitionOf } from "../../sql/partitions.js";
import { apiErrors, notExecuted } from "../api/errors.js";
import type { AppDirectory, KnownApp } from "../apps/app-directory.js";
import type { ClusterSecret } from "../base/secret.js";
import { Repeater } from "../base/service.js";
import type { Calendars } from "../calendars/calendars.js";
import { CalendarFollower } from "../calendars/follower.js";
import { Dispatcher } from "../dispatch/dispatcher.js";
import { Handover } from "../dispatch/handover.js";
import { Lanes } from "../dispatch/lanes.js";
import { HttpRuns } from "../executors/http-runs.js";
import type { HttpLinkFactory } from "../executors/link.js";
import { LiveApp } from "../executors/live-app.js";
import { Registry } from "../executors/registry.js";
import { Flows } from "../flows/flows.js";
import { TaskFirings } from "../flows/task-firings.js";
import { LiveJobs } from "../jobs/live-jobs.js";
import type { Tally } from "../metrics/tally.js";
import { Firings } from "../runs/firings.js";
import { Inbox } from "../runs/inbox.js";
import { Kills } from "../runs/kills.js";
import { OpenRuns } from "../runs/open-runs.js";
import { Outcomes } from "../runs/outcomes.js";
import { sweep } from "../runs/sweep.js";
import type { Tracing } from "../runs/tracing.js";
import { Misfires } from "../schedule/misfires.js";
import { Planner } from "../schedule/planner.js";
import { Wheel } from "../schedule/wheel.js";
import type { DatabaseClock, TimeSample } from "./database-clock.js";
import { Ledger, Unseated } from "./ledger.js";
import { LEASE_MS, type Partition } from "./partition.js";

export interface TermSetting {
  database: Database;
  clock: DatabaseClock;
  log: Logger;
  directory: AppDirectory;
  calendars: Calendars;
  secret: ClusterSecret;
  tally: Tally;
  httpLinks?: HttpLinkFactory;
  tracing?: Tracing;
  executorLeaseMs: number;
  httpLostAfterMs: number;
  /** Tells the other admins that there is something for them in the database. */
  nudgePeers(inboxOnly?: boolean): void;
}

/**
 * Everything that this admin holds in memory for the partitions that it owns, and the parts that work on it. After a
 * failed or unknown commit the whole term is thrown away, and the next one starts from the database.
 */
export class Term {
  readonly database: Database;
  readonly clock: DatabaseClock;
  readonly log: Logger;
  readonly partitions = new Map<number, Partition>();
  readonly apps = new Map<number, LiveApp>();
  /** The open runs that have an id. */
  readonly runs = new OpenRuns();
  /** What calls are told once the term has ended. */
  failure?: Error;
  /** Since when the lease has had no gap, on the monotonic clock. Silence counts against an executor only from here. */
  soundSince: number;

  readonly ledger: Ledger;
  readonly jobs: LiveJobs;
  readonly registry: Registry;
  readonly planner: Planner;
  readonly inbox: Inbox;
  readonly calendarFollower: CalendarFollower;
  readonly misfires = new Misfires(this);
  readonly wheel = new Wheel(this);
  readonly firings = new Firings(this);
  readonly lanes = new Lanes(this);
  readonly dispatcher = new Dispatcher(this);
  readonly handover = new Handover(this);
  readonly httpRuns = new HttpRuns(this);
  readonly kills = new Kills(this);
  readonly outcomes = new Outcomes(this);
  readonly flows = new Flows(this);
  readonly tasks = new TaskFirings(this);

  #leaseEndsAt = Number.NEGATIVE_INFINITY;
  readonly #repeaters: Repeater[];

  constructor(
    readonly setting: TermSetting,
    private readonly onFailure: (cause: unknown) => void,
  ) {
    ({ database: this.database, clock: this.clock, log: this.log } = setting);
    this.soundSince = this.clock.monotonic();
    this.ledger = new Ledger(this);
    this.jobs = new LiveJobs(this);
    this.registry = new Registry(this);
    this.planner = new Planner(this);
    this.inbox = new Inbox(this);
    this.calendarFollower = new CalendarFollower(this);
    this.#repeaters = [
      this.calendarFollower.repeater,
      this.planner.repeater,
      this.inbox.repeater,
      new Repeater(this, "Renewing the lease", SECOND, () => this.renewLease()),
      new Repeater(this, "Checking open runs", SECOND / 2, () => sweep(this)),
    ];
    for (const repeater of this.#repeaters) repeater.start();
  }

  /** No other admin can have taken over yet, so runs may be sent. */
  get leased(): boolean {
    return !this.failure && this.clock.monotonic() < this.#leaseEndsAt;
  }

  renewLease(): Promise<void> {
    this.ledger.changes.renewsLease = true;
    return this.ledger.committed();
  }

  leaseRenewed(time: TimeSample): void {
    const hadLapsed = !this.leased;
    this.#leaseEndsAt = time.askedAt + LEASE_MS;
    this.clock.follow(time);
    this.wheel.rewind();
    if (!hadLapsed) return;
    this.soundSince = this.clock.monotonic();
    for (const app of this.apps.values()) for (const executor of app.executors) this.handover.flushSoon(executor);
  }

  readyPartitions(): Partition[] {
    return [...this.partitions.values()].filter(({ stage }) => stage === "ready");
  }

  /** The app, for a decision that is made before the next `await`. A refused call is tried again, so ask first. */
  owned(known: KnownApp): LiveApp {
    const partition = this.partitions.get(partitionOf(known.id));
    if (this.failure || partition?.stage !== "ready") throw this.failure ?? notExecuted();
    return this.liveApp(known, partition);
  }

  liveApp(known: KnownApp, partition: Partition): LiveApp {
    let app = this.apps.get(known.id);
    if (!app) {
      app = new LiveApp(known, partition);
      this.apps.set(known.id, app);
      this.registry.followSettings(app, known);
    }
    return app;
  }

  fail(cause: unknown): void {
    if (this.failure) return;
    void this.end(cause instanceof DatabaseUnavailable ? cause : apiErrors.OWNER_CHANGING());
    if (!(cause instanceof DatabaseUnavailable || cause instanceof Unseated))
      this.log.error({ err: cause }, "Unexpected failure");
    this.onFailure(cause);
  }

  async end(failure: Error): Promise<void> {
    this.failure ??= failure;
    this.wheel.stop();
    for (const partition of this.partitions.values()) partition.stage = "released";
    for (const app of this.apps.values()) this.registry.disconnectAll(app);
    await Promise.all(this.#repeaters.map((repeater) => repeater.stop()));
  }
}
