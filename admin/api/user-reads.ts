import { messageOf } from "../../proto/errors.js";
import { insertMany } from "../../sql/batch.js";
import type { Store } from "../../sql/store.js";
import type { Call } from "../access/call.js";
import type { Rule } from "../access/rules.js";
import type { Surroundings } from "../base/service.js";
import { eventAlarm } from "../model/alarm-events.js";
import type { KnownApp } from "../model/app-directory.js";
import { AFTER_STREAM, OF_STREAM, type Reader, ReadShares } from "./read-shares.js";

const PAST_SHARE = "Its users read more than its share of the database allows, so their calls wait or are refused.";

/** Keeps the calls that read the database to their app's share of it, and says when an app gets past that. */
export class UserReads {
  readonly #shares: ReadShares;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly store: Store,
    private readonly apps: { byId(id: number): KnownApp | undefined },
  ) {
    this.#shares = new ReadShares(store.adapter.readingTurns, surroundings.clock, (reader) => this.#report(reader));
  }

  /** Any other call is handled at once. */
  inTurn(rule: Rule<unknown>, request: unknown, call: Call, handle: () => unknown): unknown {
    if (!(rule.searches || (rule.needs === "view" && !rule.atOwner))) return handle();
    return this.#shares.run(readerOf(call), rule.followsStreams ? AFTER_STREAM : request, call.signal, handle);
  }

  forStream<T>(call: Call, read: () => Promise<T>): Promise<T> {
    return this.#shares.run(readerOf(call), OF_STREAM, call.signal, read);
  }

  pastShare(): string[] {
    return this.#shares.pastShare().map((reader) => this.#nameOf(reader));
  }

  #nameOf(reader: Reader): string {
    return reader?.map((id) => this.apps.byId(id)?.name ?? `#${id}`).join(", ") ?? "all apps";
  }

  #report(reader: Reader): void {
    const { clock, log } = this.surroundings;
    log.warn({ app: this.#nameOf(reader) }, "An app is past its share of reads");
    const alarms = (reader ?? []).map((appId) =>
      eventAlarm({ kind: "overShare", appId, message: PAST_SHARE }, clock.now()),
    );
    insertMany(this.store, "alarm", alarms).catch((error) =>
      log.warn({ cause: messageOf(error) }, "Raising an alarm failed"),
    );
  }
}

function readerOf({ app, caller }: Call): Reader {
  return app ? [app.id] : caller.visibleAppIds?.toSorted((a, b) => a - b);
}
