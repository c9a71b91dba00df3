import type { Logger } from "pino";
import { messageOf } from "../../proto/errors.js";
import { updateMany } from "../../sql/batch.js";
import type { Database } from "../../sql/database.js";
import { DatabaseUnavailable } from "../../sql/errors.js";
import { lockPartitions } from "../../sql/partitions.js";
import type { PartitionRow } from "../../sql/tables/cluster.js";
import { apiErrors } from "../base/errors.js";
import type { LiveExecutor } from "../engine/state/live-executor.js";
import type { OpenRuns } from "../engine/state/open-runs.js";
import type { Partition } from "../engine/state/partition.js";
import type { Lease, Ledger } from "../engine/state/ports.js";
import type { AddressedMessage } from "../model/task-messages.js";
import { ClearanceBypass } from "./clearance-bypass.js";
import type { ClusterPauses } from "./cluster-pauses.js";
import type { CommitPart, OwnWrites } from "./commit.js";
import { Commit } from "./commit.js";
import type { CommitRows } from "./commit-rows.js";
import { toCommitRows, writeCommitRows } from "./commit-rows.js";
import { findCulprits, findRejected } from "./culprits.js";
import type { DatabaseClock, TimeSample } from "./database-clock.js";
import type { HeldPartition } from "./held-partition.js";
import { IdBlocks } from "./id-blocks.js";
import type { Tally } from "./tally.js";
import { whyRejected } from "./trials.js";
import { Writes } from "./writes.js";

/** A commit that takes longer than this means that the database is the bottleneck. */
const STRAINED_MS = 250;
/** For a rejection that does not come again when the parts are tried. */
const TRIES_WITHOUT_CULPRIT = 3;
/** Reserving ids is a commit of its own, which a lone trigger would otherwise have to wait for. */
const SPARE_RUN_IDS = 100;

/** The epoch check failed: another admin, or a tool, has taken a partition. */
export class PartitionTaken extends Error {}

interface Rehearsal {
  rows: CommitRows;
  resolve(): void;
  reject(error: unknown): void;
}

interface Needs {
  database: Database;
  clock: DatabaseClock;
  log: Logger;
  tally: Pick<Tally, "committed">;
  lease: Pick<Lease, "failure" | "fail">;
  partitions: ReadonlyMap<number, HeldPartition>;
  openRuns: Pick<OpenRuns, "add">;
  clusterPauses: Pick<ClusterPauses, "refresh">;
  onLeaseRenewed(time: TimeSample): void;
  onCleared(executor: LiveExecutor): void;
  onMessagesStored(messages: AddressedMessage[]): void;
  /** Takes the rejected rows out of a partition's part. False if the rest cannot do without them. */
  rescue(part: CommitPart): Promise<boolean>;
  /** Their memory is ahead of the database for good, and must be read again. */
  onRejected(partitions: HeldPartition[]): void;
}

/**
 * The owner's only way to the database. One transaction at a time writes all that has gathered, under the partitions'
 * locks and epochs. Memory is ahead of the database, so a commit of unknown outcome ends the term. One that the database
 * rejects is known to have left nothing: it is made again without the parts that were the cause.
 */
export class CommitLedger implements Ledger {
  strained = false;
  #next?: Commit;
  #current?: Commit;
  #writing = false;
  /** Set while a call makes a decision that is kept apart. */
  #own?: Writes;
  #runIds: IdBlocks;
  readonly #bypass: ClearanceBypass;
  readonly #rehearsals: Rehearsal[] = [];

  constructor(private readonly needs: Needs) {
    this.#runIds = this.#noRunIds();
    this.#bypass = new ClearanceBypass({ ...needs, waiting: () => this.#next?.clearedExecutors ?? [] });
  }

  changesOf(partition: Partition): Writes {
    return this.#own?.partition === partition ? this.#own : this.#gathering().of(partition as HeldPartition);
  }

  join(one: Partition, other: Partition): void {
    this.#gathering().join(one, other);
  }

  afterCommit(effect: () => void): void {
    this.#gathering().effects.push(effect);
  }

  async committed(partition?: Partition): Promise<void> {
    if (this.needs.lease.failure) throw this.needs.lease.failure;
    await (partition ? this.#gathering() : (this.#next ?? this.#current))?.done;
    const rejection = (partition as HeldPartition | undefined)?.rejection;
    if (rejection) throw rejection;
  }

  /**
   * For a call that only adds something, such as a run or a job. `decide` makes it at once. Should the database reject
   * it, `undo` takes it out of memory again and this call alone fails.
   */
  async commitAdded<Added>(
    partition: Partition,
    decide: (writes: Writes) => Added,
    undo: (added: Added) => void,
  ): Promise<Added> {
    const commit = this.#gathering();
    const writes = new Writes(partition as HeldPartition);
    const own: OwnWrites = { writes, undo: () => undo(added) };
    const added = this.#keepingApart(writes, decide);
    commit.of(writes.partition);
    commit.ofCalls.push(own);
    await this.committed(partition);
    if (own.rejection) throw own.rejection;
    return added;
  }

  /** Rejects if the database would not take what `note` adds. Nothing is kept. It goes between commits, and so cannot block one. */
  rehearse(partition: Partition, note: (writes: Writes) => void): Promise<void> {
    const writes = new Writes(partition as HeldPartition);
    note(writes);
    this.#writeSoon();
    return new Promise((resolve, reject) => this.#rehearsals.push({ rows: toCommitRows(writes), resolve, reject }));
  }

  renewLease(): Promise<void> {
    this.#gathering().renewsLease = true;
    return this.committed();
  }

  /** For a takeover, so that a partition's run ids go on rising whoever owned it before. */
  dropSpareRunIds(): void {
    this.#runIds = this.#noRunIds();
  }

  #noRunIds(): IdBlocks {
    return new IdBlocks(this.needs.database, this.needs.clock, "run");
  }

  #keepingApart<Added>(writes: Writes, decide: (writes: Writes) => Added): Added {
    this.#own = writes;
    try {
      return decide(writes);
    } finally {
      this.#own = undefined;
    }
  }

  #gathering(): Commit {
    this.#next ??= new Commit();
    this.#writeSoon();
    return this.#next;
  }

  #writeSoon(): void {
    if (this.#writing) return;
    this.#writing = true;
    // Calls that arrived together share a commit.
    setImmediate(() => void this.#writeAll());
  }

  async #writeAll(): Promise<void> {
    const { lease } = this.needs;
    try {
      while ((this.#next || this.#rehearsals.length) && !lease.failure) {
        if (this.#rehearsals.length) await this.#bypass.beside([], () => this.#rehearseAll());
        const commit = this.#next;
        if (!commit || lease.failure) continue;
        while (this.#runIds.available < commit.newRuns) await this.#runIds.reserve(commit.newRuns + SPARE_RUN_IDS);
        this.#next = undefined;
        this.#current = commit;
        await this.#write(commit);
        if (lease.failure) break;
        this.#current = undefined;
        commit.settle.resolve();
        for (const effect of commit.effects) effect();
      }
    } catch (error) {
      lease.fail(error);
    }
    for (const commit of [this.#current, this.#next]) commit?.settle.reject(lease.failure);
    for (const { reject } of this.#rehearsals.splice(0)) reject(lease.failure);
    this.#current = this.#next = undefined;
    this.#writing = false;
  }

  async #rehearseAll(): Promise<void> {
    const rehearsals = this.#rehearsals.splice(0);
    try {
      const causes = await findRejected(rehearsals, (some) => this.#whyRejected(some));
      for (const [{ reject }, cause] of causes ?? []) reject(this.#rejection(cause));
      for (const { resolve } of rehearsals) resolve();
    } catch (error) {
      for (const { reject } of rehearsals) reject(error);
    }
  }

  async #write(commit: Commit): Promise<void> {
    const { clock, openRuns, partitions, tally } = this.needs;
    const startedAt = clock.monotonic();
    let parts = commit.freeze(this.#runIds, openRuns);
    const held = [...partitions.values()];
    const changed = commit.renewsLease
      ? held
      : parts.filter(({ writes }) => writes.partitionChanged).map(({ writes }) => writes.partition);
    const rows = new Map(changed.map((partition) => [partition, partition.toRow()]));

    for (let triesLeft = TRIES_WITHOUT_CULPRIT; ; ) {
      try {
        const transact = (): Promise<TimeSample | undefined> => this.#transact(held, parts, rows, commit.renewsLease);
        const time = await (parts.some(({ writes }) => writes.isBulk)
          ? this.#bypass.beside(parts, transact)
          : transact());
        if (time) this.needs.onLeaseRenewed(time);
        break;
      } catch (error) {
        if (!isRejection(error)) throw error;
        const culprits = await findCulprits(parts, async (some) => !(await this.#whyRejected(some)));
        if (!culprits.length && --triesLeft === 0) throw error;
        for (const culprit of culprits)
          if (culprit.own || !(await this.needs.rescue(culprit))) this.#reject(commit, culprit, error);
        parts = parts.filter(({ writes, own }) => !writes.partition.rejection && !own?.rejection);
      }
    }
    const tookMs = clock.monotonic() - startedAt;
    tally.committed(
      parts.map(({ rows }) => rows.runs.counts),
      tookMs,
    );
    this.strained = tookMs > STRAINED_MS;
    this.needs.onMessagesStored(parts.flatMap(({ writes }) => writes.messages));
  }

  /** Gives the database's time if it has renewed the lease. */
  #transact(
    all: HeldPartition[],
    parts: CommitPart[],
    allRows: Map<HeldPartition, PartitionRow>,
    renewsLease: boolean,
  ): Promise<TimeSample | undefined> {
    const { clock, database } = this.needs;
    const held = all.filter(({ rejection }) => !rejection);
    const changed = [...allRows].filter(([{ rejection }]) => !rejection);
    const epochs = held.reduce((sum, { epoch }) => sum + epoch, 0);
    return database.transaction(async (trx) => {
      if (
        (await lockPartitions(
          trx,
          held.map(({ id }) => id),
        )) !== epochs
      )
        throw new PartitionTaken("a partition has been taken");
      // After the lock, since a time read before it may be stale.
      const time = renewsLease ? await clock.sample(trx) : undefined;
      if (time) await this.needs.clusterPauses.refresh(trx);
      if (time) for (const [partition, row] of changed) partition.renew(clock.leaseTime(time), row);
      await writeCommitRows(
        trx,
        parts.map(({ rows }) => rows),
      );
      await updateMany(
        trx,
        "partition_lock",
        "id",
        changed.map(([, row]) => row),
      );
      return time;
    });
  }

  #whyRejected(parts: { rows: CommitRows }[]): Promise<Error | undefined> {
    return whyRejected(
      this.needs.database,
      parts.map(({ rows }) => rows),
    );
  }

  #rejection(cause: unknown, partition?: number): Error {
    this.needs.log.error({ partition, cause: messageOf(cause) }, "The database rejected a change");
    return apiErrors.CHANGE_REJECTED();
  }

  #reject(commit: Commit, { writes, own }: CommitPart, cause: unknown): void {
    if (writes.partition.rejection) return;
    const rejection = this.#rejection(cause, writes.partition.id);
    if (own) {
      own.rejection = rejection;
      own.undo();
      return;
    }
    const rejected = new Set<Partition>([writes.partition]);
    for (const partition of rejected)
      for (const each of [commit, this.#next])
        for (const other of each?.joinedWith(partition) ?? []) rejected.add(other);
    const partitions = [...rejected] as HeldPartition[];
    for (const partition of partitions) partition.rejection = rejection;
    this.needs.onRejected(partitions);
  }
}

function isRejection(error: unknown): boolean {
  return !(error instanceof DatabaseUnavailable || error instanceof PartitionTaken);
}
