import type { Clock } from "../../../admin/index.js";
import { CALL_TIMEOUT_MS, type Connection, NoReply } from "./connection.js";

const MAX_CALLS = 10_000;

/** Thousands may wait at once, and promises for them would make most of the admin's garbage. One of its methods is called. */
export interface Call {
  readonly jobId: number | undefined;
  /** When it was added, on the monotonic clock. */
  readonly since: number;
  /** Never rejects. */
  make(connection: Connection): Promise<void>;
  drop(error: NoReply): void;
}

/**
 * Shares a few connections among calls, first come first served. Calls for one job go one at a time and in order: a Java
 * executor that gets two runs of an idle job at once may kill the first, and a kill must not overtake the run it is for.
 */
export class CallQueue {
  readonly #idle: Connection[] = [];
  #busy = 0;
  #ready: Call[] = [];
  /** For each job with a call that is ready or under way, the calls behind that one, if any. */
  readonly #behind = new Map<number, Call[] | undefined>();
  #size = 0;
  #whenQuiet?: () => void;
  #closed?: Promise<void>;

  constructor(
    private readonly width: number,
    private readonly clock: Clock,
    private readonly connect: () => Connection,
  ) {}

  hasCallFor(jobId: number): boolean {
    return this.#behind.has(jobId);
  }

  /** It is dropped if its turn does not come in time. */
  add(call: Call): void {
    if (this.#closed || this.#size >= MAX_CALLS) {
      const cause = this.#closed ? "the link is closed" : "too many calls are waiting for it";
      drop(call, new NoReply(cause, false));
      return;
    }
    const { jobId } = call;
    this.#size++;
    if (jobId !== undefined && this.#behind.has(jobId)) {
      const line = this.#behind.get(jobId) ?? [];
      line.push(call);
      this.#behind.set(jobId, line);
      return;
    }
    if (jobId !== undefined) this.#behind.set(jobId, undefined);
    this.#ready.push(call);
    this.#advance();
  }

  /** Drops every call that has not begun. */
  dropWaiting(cause: string): void {
    const error = new NoReply(cause, false);
    const followers = [...this.#behind.values()].flatMap((line) => line?.splice(0) ?? []);
    for (const call of this.#ready.splice(0)) {
      drop(call, error);
      this.#leave(call);
    }
    for (const call of followers) drop(call, error);
    this.#size -= followers.length;
  }

  /** Resolves when the calls under way have ended. */
  close(): Promise<void> {
    this.#closed ??= new Promise<void>((resolve) => {
      this.#whenQuiet = resolve;
      this.dropWaiting("the link is closed");
      this.#advance();
    }).then(() => {
      for (const connection of this.#idle) connection.close();
    });
    return this.#closed;
  }

  #advance(): void {
    while (this.#busy < this.width) {
      const call = this.#ready.shift();
      if (!call) break;
      if (this.clock.monotonic() - call.since < CALL_TIMEOUT_MS) {
        void this.#make(call);
      } else {
        drop(call, new NoReply("it is too slow to answer the calls ahead of this one", false));
        this.#leave(call);
      }
    }
    if (!this.#busy) this.#whenQuiet?.();
  }

  async #make(call: Call): Promise<void> {
    this.#busy++;
    const connection = this.#idle.pop() ?? this.connect();
    await call.make(connection);
    this.#idle.push(connection);
    this.#busy--;
    this.#leave(call);
    this.#advance();
  }

  #leave({ jobId }: Call): void {
    this.#size--;
    if (jobId === undefined) return;
    const next = this.#behind.get(jobId)?.shift();
    if (next) this.#ready.push(next);
    else this.#behind.delete(jobId);
  }
}

/** Not at once, since the caller may answer with another call. */
function drop(call: Call, error: NoReply): void {
  queueMicrotask(() => call.drop(error));
}
