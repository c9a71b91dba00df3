import { messageOf } from "../../proto/errors.js";
import { MINUTE, SECOND } from "../../proto/time.js";
import { updateMany } from "../../sql/batch.js";
import { DatabaseUnavailable } from "../../sql/errors.js";
import {
  announceAdmin,
  listAdmins,
  listPartitions,
  lockFreePartitions,
  partitionOf,
  removeAdmins,
} from "../../sql/partitions.js";
import type { AdminRow, PartitionRow } from "../../sql/tables/cluster.js";
import { pause } from "../base/clock.js";
import { apiErrors } from "../base/errors.js";
import { Repeater, type Service } from "../base/service.js";
import { ClusterView } from "./cluster-view.js";
import { HeldPartition } from "./held-partition.js";
import type { Owners } from "./owners.js";
import { recover } from "./recovery.js";
import { release } from "./release.js";
import { isLeased, isNeglected, shareOf } from "./shares.js";
import { Term, type TermSetting } from "./term.js";

/** Long enough to outlast the lease of an owner that has crashed. */
const OWNER_WAIT_MS = 8 * SECOND;

/** Keeps this admin at its share of the partitions, and knows who has the rest. */
export class Ownership implements Service, Owners {
  readonly view: ClusterView;
  /** Why the database could not be used at the last try. */
  outage?: Error;
  #term?: Term;
  #stopping = false;
  #droppedAt = Number.NEGATIVE_INFINITY;
  /** Admins that are known to be dead although their leases run. */
  #predecessors: string[] = [];
  readonly #rounds: Repeater;
  readonly #announcements: Repeater;

  constructor(
    private readonly setting: TermSetting,
    /** Its address is filled in before the start. */
    readonly self: Omit<AdminRow, "seen_at">,
  ) {
    this.view = new ClusterView(self.id);
    this.#rounds = new Repeater(setting, "Sharing the partitions", SECOND / 2, () => this.#round());
    this.#announcements = new Repeater(setting, "Announcing this admin", SECOND, () => this.#announce());
    setting.directory.onChange((id, known) => {
      const app = this.#term?.engine.apps.get(id);
      if (app && known) this.#term?.engine.registry.followSettings(app, known);
    });
  }

  get term(): Term {
    if (!this.#term) throw this.outage ?? apiErrors.OWNER_CHANGING();
    return this.#term;
  }

  get currentTerm(): Term | undefined {
    return this.#term;
  }

  get leased(): boolean {
    return this.#term?.held ?? false;
  }

  async start(): Promise<void> {
    const { database, clock } = this.setting;
    this.self.started_at = clock.shown();
    // This process could not have opened the same file, or port, while they lived.
    const dead = (await listAdmins(database)).filter(
      ({ address }) => database.adapter.exclusive || address === this.self.address,
    );
    this.#predecessors = dead.map(({ id }) => id);
    await removeAdmins(database, this.#predecessors);
    await this.#announce();
    await this.#round();
    this.#announcements.start();
    this.#rounds.start();
    this.setting.nudgePeers();
  }

  async stop(): Promise<void> {
    if (this.#stopping) return;
    this.#stopping = true;
    await Promise.all([this.#announcements.stop(), this.#rounds.stop()]);
    const term = this.#term;
    if (!term) return;
    try {
      await removeAdmins(this.setting.database, [this.self.id]);
      await release(term, this.setting.clock, [...term.partitions.values()]);
    } catch (error) {
      this.setting.log.warn(
        { cause: messageOf(error) },
        "Could not hand the partitions over; they are free once their leases end",
      );
    }
    await term.end(apiErrors.OWNER_CHANGING());
  }

  /** Looks at the database now. */
  nudge(inboxOnly = false): void {
    this.#term?.inboxReader.repeater.wake();
    if (inboxOnly) return;
    this.#rounds.wake();
    this.#term?.calendarFollower.repeater.wake();
  }

  async ownerOf(appId: number): Promise<string | undefined> {
    const { clock } = this.setting;
    const id = partitionOf(appId);
    for (const startedAt = clock.monotonic(); ; ) {
      const held = this.#term?.partitions.get(id);
      if (held?.stage === "ready") return undefined;
      const owner = held ? undefined : this.view.ownerOf(id);
      if (owner) return owner.address;
      const waited = clock.monotonic() - startedAt;
      if (this.outage && waited > SECOND) throw this.outage;
      if (this.#stopping || waited > OWNER_WAIT_MS) throw apiErrors.OWNER_CHANGING();
      if (waited < SECOND / 2 && !this.outage) this.#rounds.wake();
      await pause(clock, 25);
    }
  }

  doubt(appId: number): void {
    this.view.doubt(partitionOf(appId));
  }

  ownerLost(appId: number): AbortSignal {
    return this.view.tenure(partitionOf(appId));
  }

  appIdOfJob(jobId: number): number | undefined {
    return this.#term?.engine.jobs.peek(jobId)?.app.id;
  }

  async #announce(): Promise<void> {
    const { database, clock } = this.setting;
    await announceAdmin(database, { ...this.self, seen_at: clock.shown() });
    const gone = this.view.admins.filter(({ seen_at }) => Math.abs(clock.shown() - seen_at) > MINUTE);
    await removeAdmins(
      database,
      gone.map(({ id }) => id).filter((id) => id !== this.self.id),
    );
  }

  async #round(): Promise<void> {
    try {
      await this.#rebalance();
      if (this.outage) this.setting.log.info("The database is back");
      this.outage = undefined;
    } catch (error) {
      if (error instanceof DatabaseUnavailable) this.outage = error;
      throw error;
    }
  }

  async #rebalance(): Promise<void> {
    const { database, clock, log } = this.setting;
    const term = this.#term ?? (await this.#beginTerm());
    const [admins, rows] = await Promise.all([listAdmins(database), listPartitions(database)]);
    const now = clock.shown();
    this.view.update(admins, rows, now);
    clock.endHoldIfPassed(rows.map((row) => row.sent_through));

    const lacking = shareOf(this.self.id, admins, now) - term.partitions.size;
    const free = rows.filter((row) => !term.partitions.has(row.id) && this.#mayTake(row, now));
    const wanted = free.filter((row, index) => index < lacking || row.owner === this.self.id || isNeglected(row, now));
    if (wanted.length) await this.#take(term, wanted);
    else if (lacking < 0) await release(term, this.setting.clock, [...term.partitions.values()].slice(lacking));
    else return;
    if (this.view.peers().length) log.info({ partitions: term.partitions.size }, "The share of this admin has changed");
    this.setting.nudgePeers();
  }

  async #beginTerm(): Promise<Term> {
    const onFailure = (cause: unknown): void => {
      const owned = term === this.#term;
      this.#term = undefined;
      if (cause instanceof DatabaseUnavailable) this.outage = cause;
      if (!owned) return;
      this.setting.tally.recoveries++;
      this.setting.log.warn(
        { cause: messageOf(cause) },
        "Dropped the partitions; their runs will be read again from the database",
      );
      if (this.setting.clock.monotonic() - term.soundSince > SECOND) this.#rounds.wake();
    };
    const term: Term = new Term(this.setting, { onFailure, onPartitionsDropped: () => this.#takeAgainSoon() });
    await term.ledger.renewLease();
    this.#term = term;
    return term;
  }

  /** At once, unless it keeps happening. */
  #takeAgainSoon(): void {
    const { clock, tally } = this.setting;
    tally.recoveries++;
    if (clock.monotonic() - this.#droppedAt > SECOND) this.#rounds.wake();
    this.#droppedAt = clock.monotonic();
  }

  #mayTake(row: PartitionRow, now: number): boolean {
    const { exclusive } = this.setting.database.adapter;
    return exclusive || !isLeased(row, now) || row.owner === this.self.id || this.#predecessors.includes(row.owner);
  }

  async #take(term: Term, wanted: PartitionRow[]): Promise<void> {
    const { database, clock, calendars, clusterPauses, directory, secret } = this.setting;
    const { taken, sample } = await database.transaction(async (trx) => {
      const rows = await lockFreePartitions(
        trx,
        wanted.map(({ id }) => id),
      );
      const sample = await clock.sample(trx);
      clock.endHoldIfPassed(rows.map((row) => row.sent_through));
      // By a time that is about to change, a partition would seem to lie ahead, and be set back.
      if (!clock.isSettled(sample)) return { taken: [], sample };
      const time = clock.leaseTime(sample);
      const partitions = rows
        .filter((row) => this.#mayTake(row, time.shown))
        .map((row) => new HeldPartition(row, this.self.id, time));
      await updateMany(
        trx,
        "partition_lock",
        "id",
        partitions.map((partition) => partition.toRow()),
      );
      return { taken: partitions, sample };
    });
    if (!taken.length) return;
    term.ledger.dropSpareRunIds();
    for (const partition of taken) term.partitions.set(partition.id, partition);
    term.requireCovered(taken, sample);
    if (term.failure) return;
    const { engine, jobLoader, ledger } = term;
    await recover(
      { database, clock, calendars, clusterPauses, directory, secret, ledger, engine, jobLoader },
      taken,
    ).catch((error) => {
      term.fail(error);
      throw error;
    });
    term.inboxReader.repeater.wake();
    term.calendarFollower.repeater.wake();
  }
}
