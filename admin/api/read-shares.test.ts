import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { ManualClock } from "../../test/support/manual-clock.js";
import { AFTER_STREAM, MAX_WAITING, OF_STREAM, type Reader, ReadShares } from "./read-shares.js";

function sharesOf(turns: number) {
  const [clock, told] = [new ManualClock(), [] as Reader[]];
  const shares = new ReadShares(turns, clock, (reader) => told.push(reader));
  const running: { app: number; end(): void; fail(error: Error): void }[] = [];
  const read = (app: number, request: unknown = {}, signal = new AbortController().signal) =>
    shares
      .run([app], request, signal, () => new Promise<void>((end, fail) => running.push({ app, end, fail })))
      .catch((error) => error.reason ?? error.message);
  const flood = (app: number, count: number) => Array.from({ length: count }, () => read(app));
  async function endOldest(): Promise<number> {
    const { app, end } = running.shift()!;
    end();
    await turn();
    return app;
  }
  return { clock, told, shares, running, read, flood, endOldest, apps: () => running.map(({ app }) => app) };
}

test("a flood takes half the turns, and three floods still leave one", () => {
  const { flood, read, apps } = sharesOf(8);
  for (const app of [1, 2, 3]) flood(app, 300);
  void read(4);
  expect(apps()).toEqual([1, 1, 1, 1, 2, 2, 3, 4]);
});

test("more floods than turns are served in rotation", async () => {
  const { flood, endOldest } = sharesOf(2);
  for (const app of [1, 2, 3, 4]) flood(app, 50);
  const counts = [0, 0, 0, 0];
  for (let reads = 0; reads < 40; reads++) counts[(await endOldest()) - 1]!++;
  expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(2);
});

test("a read that fails frees its turn, and one whose caller has gone takes none", async () => {
  const { read, running } = sharesOf(1);
  const gone = new AbortController();
  const [failing, abandoned, last] = [read(1), read(1, {}, gone.signal), read(1)];
  gone.abort();
  running.shift()!.fail(new Error("broken"));
  expect([await failing, await abandoned]).toEqual(["broken", "CALL_ABANDONED"]);
  running.shift()!.end();
  expect([await last, running]).toEqual([undefined, []]);
});

test("the queue is bounded in calls and in bytes, for each app by itself", async () => {
  const { flood, read, told, apps } = sharesOf(3);
  flood(1, 2 + MAX_WAITING.calls);
  const large = { search: "x".repeat(MAX_WAITING.bytes / 2) };
  for (const _ of [1, 2]) void read(2, large);
  expect([await read(1), await read(1), await read(2, large)]).toEqual(Array(3).fill("TOO_MANY_READS"));
  expect([told, apps()]).toEqual([
    [[1], [2]],
    [1, 1, 2],
  ]);
});

test("the reads that end waits for runs may be as many as the streams, which go on meanwhile", async () => {
  const { read, running } = sharesOf(1);
  const reads = Array.from({ length: 1 + MAX_WAITING.afterStreams }, () => read(1, AFTER_STREAM));
  reads.push(read(1, OF_STREAM));
  expect(await read(1, AFTER_STREAM)).toBe("TOO_MANY_READS");
  for (const each of reads) {
    while (!running.length) await turn();
    running.shift()!.end();
    expect(await each).toBeUndefined();
  }
});

test("streams wait for their turns however many they are, and leave room for calls", async () => {
  const { read, running, told, endOldest } = sharesOf(2);
  const reads = [...Array.from({ length: MAX_WAITING.calls + 2 }, () => read(1, OF_STREAM)), read(1)];
  expect(running).toHaveLength(1);
  while (running.length) await endOldest();
  expect([new Set(await Promise.all(reads)), told]).toEqual([new Set([undefined]), []]);
});

test("a long queue is told of once, and forgotten a minute after it has gone", async () => {
  const { clock, flood, endOldest, told, shares, running } = sharesOf(2);
  flood(1, 30);
  await endOldest();
  expect(told).toEqual([]);
  await clock.advance(5000);
  while (running.length) await endOldest();
  expect([told, shares.pastShare()]).toEqual([[[1]], [[1]]]);
  await clock.advance(61_000);
  expect(shares.pastShare()).toEqual([]);
});
