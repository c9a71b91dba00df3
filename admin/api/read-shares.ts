import { KIB } from "../../proto/text.js";
import { MINUTE, SECOND } from "../../proto/time.js";
import type { Clock } from "../base/clock.js";
import { apiErrors } from "../base/errors.js";

/** For each reader. */
export const MAX_WAITING = { calls: 1000, afterStreams: 10_000, bytes: 16 * KIB * KIB };
/** A reader is past its share once a call has waited this long with this many behind it, or has been refused. */
const PAST_SHARE = { waitedMs: 5 * SECOND, behind: 10 };
const EPISODE_MS = MINUTE;

/** In place of a request. Such a read is never refused, and takes no room: streams have a limit of their own. */
export const OF_STREAM = Symbol();
/** In place of the small request that may follow each of thousands of streams at once. It has a higher limit. */
export const AFTER_STREAM = Symbol();

/** One app or, for a call that names none, the apps that its caller may see. Undefined is all of them. */
export type Reader = readonly number[] | undefined;

interface Waiter {
  since: number;
  start(): void;
}

interface Share {
  reader: Reader;
  held: number;
  waiting: Set<Waiter>;
  /** Of those that wait, less the streams. */
  calls: number;
  bytes: number;
}

/**
 * Turns at the database for users' reads. A read that has begun cannot be made to give way, so a reader gets a further
 * turn only while it holds fewer than are free: half of them when it is alone, and never the last that another could use.
 */
export class ReadShares {
  readonly #shares = new Map<string, Share>();
  readonly #pastShare = new Map<string, { reader: Reader; lastAt: number }>();
  #free: number;

  constructor(
    turns: number,
    private readonly clock: Clock,
    /** Told once for each episode. */
    private readonly onPastShare: (reader: Reader) => void,
  ) {
    this.#free = turns;
  }

  async run<T>(reader: Reader, request: unknown, signal: AbortSignal, read: () => T): Promise<Awaited<T>> {
    const key = String(reader);
    const share = this.#shares.get(key) ?? { reader, held: 0, waiting: new Set(), calls: 0, bytes: 0 };
    this.#shares.set(key, share);
    try {
      if (!share.waiting.size && share.held < this.#free) this.#take(share);
      else await this.#wait(share, request, signal);
      try {
        return await read();
      } finally {
        share.held--;
        this.#free++;
      }
    } finally {
      if (!share.held && !share.waiting.size && this.#shares.get(key) === share) this.#shares.delete(key);
      this.#handOut();
    }
  }

  /** In the last minute. */
  pastShare(): Reader[] {
    const now = this.clock.monotonic();
    for (const [key, { lastAt }] of this.#pastShare) if (now - lastAt > EPISODE_MS) this.#pastShare.delete(key);
    return [...this.#pastShare.values()].map(({ reader }) => reader);
  }

  #take(share: Share): void {
    share.held++;
    this.#free--;
  }

  #wait(share: Share, request: unknown, signal: AbortSignal): Promise<void> {
    const calls = request === OF_STREAM ? 0 : 1;
    const bytes = typeof request === "symbol" ? 0 : JSON.stringify(request).length;
    const mostCalls = request === AFTER_STREAM ? MAX_WAITING.afterStreams : MAX_WAITING.calls;
    if (signal.aborted) throw apiErrors.CALL_ABANDONED();
    if ((calls && share.calls >= mostCalls) || share.bytes + bytes > MAX_WAITING.bytes) {
      this.#notePastShare(share);
      throw apiErrors.TOO_MANY_READS({ waiting: share.calls });
    }
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        share.waiting.delete(waiter);
        share.calls -= calls;
        share.bytes -= bytes;
        signal.removeEventListener("abort", abandon);
      };
      const abandon = (): void => {
        leave();
        reject(apiErrors.CALL_ABANDONED());
      };
      const start = (): void => {
        leave();
        this.#take(share);
        resolve();
      };
      const waiter = { since: this.clock.monotonic(), start };
      share.waiting.add(waiter);
      share.calls += calls;
      share.bytes += bytes;
      signal.addEventListener("abort", abandon);
    });
  }

  /** To the reader that holds the fewest and, of equals, to the one that has gone longest without a turn. */
  #handOut(): void {
    for (;;) {
      let next: Share | undefined;
      for (const share of this.#shares.values())
        if (share.waiting.size && share.held < (next?.held ?? this.#free)) next = share;
      const [waiter] = next?.waiting ?? [];
      if (!next || !waiter) return;
      this.#shares.delete(String(next.reader));
      this.#shares.set(String(next.reader), next);
      waiter.start();
      const waitedMs = this.clock.monotonic() - waiter.since;
      if (waitedMs >= PAST_SHARE.waitedMs && next.waiting.size >= PAST_SHARE.behind) this.#notePastShare(next);
    }
  }

  #notePastShare({ reader }: Share): void {
    const now = this.clock.monotonic();
    const lastAt = this.#pastShare.get(String(reader))?.lastAt ?? -Infinity;
    this.#pastShare.set(String(reader), { reader, lastAt: now });
    if (now - lastAt > EPISODE_MS) this.onPastShare(reader);
  }
}
