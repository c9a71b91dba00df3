import { insertMany } from "../batch.js";
import { partitionOf } from "../partitions.js";
import type { Store } from "../store.js";
import type { RunCountRow } from "../tables/runs.js";
import { DAY, MAXIMA, SUMS } from "./counts.js";

const ZEROS = Object.fromEntries([...SUMS, ...MAXIMA].map((column) => [column, 0]));
const MERGES = Object.fromEntries([
  ...SUMS.map((column) => [column, "add"]),
  ...MAXIMA.map((column) => [column, "max"]),
]);

/** The row of `rows` that counts the app's runs that are due at this time. It is added if it is not there. */
export function countFor(rows: Map<string, RunCountRow>, period: number, at: number, appId: number): RunCountRow {
  const start = at - (at % Math.abs(period));
  const key = `${appId} ${period} ${start}`;
  const row = rows.get(key) ?? ({ period, start_at: start, app_id: appId, ...ZEROS } as RunCountRow);
  rows.set(key, row);
  return row;
}

/** Adds counts by minute to the stored ones, and to those by day and by partition. */
export function addCounts(store: Store, minutes: Iterable<RunCountRow>): Promise<void> {
  const rows = new Map<string, RunCountRow>();
  for (const minute of minutes) {
    const { start_at, app_id } = minute;
    for (const period of [minute.period, DAY]) {
      for (const row of [
        countFor(rows, period, start_at, app_id),
        countFor(rows, -period, start_at, partitionOf(app_id)),
      ]) {
        for (const column of SUMS) row[column] += minute[column];
        for (const column of MAXIMA) row[column] = Math.max(row[column], minute[column]);
      }
    }
  }
  return insertMany(store, "run_count", [...rows.values()], { key: ["period", "start_at", "app_id"], merge: MERGES });
}
