import { within } from "../base/clock.js";
import type { DatabaseClock } from "./database-clock.js";
import type { HeldPartition } from "./held-partition.js";
import type { Term } from "./term.js";

/** Calls to HTTP executors that are under way get this long to be answered. Their runs stay recorded either way. */
const HTTP_WAIT_MS = 300;

/** Gives partitions up in order, so that the next owner finds everything on disk and may start at once. */
export async function release(
  term: Pick<Term, "ledger" | "engine" | "forget">,
  clock: DatabaseClock,
  partitions: HeldPartition[],
): Promise<void> {
  const { engine, ledger } = term;
  engine.startsFirst.letCallbacksGo();
  for (const partition of partitions) partition.stage = "closing";
  await ledger.committed();
  const apps = [...engine.apps.values()].filter((app) => app.partition.stage === "closing");
  const dialled = apps.flatMap(({ executors }) => executors.filter(({ abilities }) => abilities.isDialled));
  await within(clock, HTTP_WAIT_MS, Promise.all(dialled.map(({ link }) => link?.close())));

  for (const partition of partitions) {
    partition.release(clock.shown(), clock.latest());
    ledger.changesOf(partition).partitionChanged = true;
  }
  ledger.afterCommit(() => term.forget(partitions));
  await ledger.committed();
}
