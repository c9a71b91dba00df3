import { CompiledQuery } from "kysely";
import type { Store } from "../store.js";
import type { RunRow } from "../tables/runs.js";

/** As in the contract. SUCCEEDED and those above it are final. */
export const SCHEDULED = 1;
export const WAITING = 2;
export const RUNNING = 3;
export const SUCCEEDED = 4;

/** A place in the order of every list: latest due time first, then highest id. */
export type Position = Pick<RunRow, "due_at" | "id">;

export interface RunScope {
  /** Undefined for all. */
  appIds?: readonly number[];
  jobId?: number;
  /** Due at this time or later. */
  since: number;
  /** Listed after this. With id 0, all that are due before its time. */
  after: Position;
}

export function secondOf(time: number): number {
  return Math.floor(time / 1000);
}

export function minuteOf(time: number): number {
  return Math.floor(time / 60_000);
}

/** The first `limit` of the rows, each once. Of two readings of a run, the later one counts. */
export function newest<Row extends Position>(rows: Row[], limit: number): Row[] {
  const distinct = new Map(rows.map((row) => [row.id, row]));
  return [...distinct.values()].sort((a, b) => b.due_at - a.due_at || b.id - a.id).slice(0, limit);
}

/**
 * These queries are text, since they depend on their plans, which the query builder cannot fix. Only numbers are ever
 * put into them.
 */
export async function select<Row>(store: Store, text: string): Promise<Row[]> {
  return (await store.db.executeQuery<Row>(CompiledQuery.raw(text))).rows;
}

/** A table that is to be read through one index, whatever the statistics say. */
export function through({ adapter }: Store, table: string, alias: string, index: string): string {
  return adapter.phrases.through(table, alias, `${table}_by_${index}`);
}

/** `run`, read through its unique key. */
export function runKey(store: Store, alias = "r"): string {
  return through(store, "run", alias, "due_second_job_id");
}

/** The cheapest way to the whole rows of a range of the key, with their ids' bounds. Undefined if there are none. */
export async function rowsIn(
  store: Store,
  where: string,
): Promise<{ from: string; where: string; ids: string } | undefined> {
  const [found] = await select<{ runs: number; first: number; last: number }>(
    store,
    `select count(*) as runs, min(r.id) as first, max(r.id) as last from ${runKey(store)} where ${where}`,
  );
  if (!found?.runs) return undefined;
  const ids = `between ${found.first} and ${found.last}`;
  // Runs that were written together lie together, and passing over a few others costs less than a look-up for each.
  if (found.last - found.first > 3 * found.runs) return { from: runKey(store), where, ids };
  const from = store.adapter.phrases.through("run", "r");
  return { from, where: `r.id ${ids} and ${where}`, ids };
}

/** A join in which the left side drives. `source` gives itself the name `alias`. */
export function thenJoin({ adapter }: Store, source: string, alias: string, on = "true"): string {
  return adapter.phrases.thenJoin(source, alias, on);
}

/** Joins the run that has this id, as `r`. */
export function thenRun(store: Store, id: string): string {
  return thenJoin(store, "run r", "r", `r.id = ${id}`);
}

export function all(...conditions: (string | false | undefined | 0)[]): string {
  return conditions.filter(Boolean).join(" and ") || "true";
}

export function inTime({ since, after }: RunScope, dueAt = "r.due_at", id = "r.id"): string {
  return `${dueAt} between ${since} and ${after.due_at} and (${dueAt} < ${after.due_at} or ${id} < ${after.id})`;
}

export function inApps(appIds: readonly number[] | undefined, column = "r.app_id"): string | undefined {
  return appIds && `${column} in (${appIds})`;
}

export function inScope(scope: RunScope): string {
  return all(inTime(scope), inApps(scope.appIds), scope.jobId && `r.job_id = ${scope.jobId}`);
}

/** SQLite takes at most 500. */
const MAX_BRANCHES = 250;

/** Statements that between them hold the first `limit` rows of all the branches, each of which one index can serve. */
export function merged(branches: string[], order: string, limit: number): string[] {
  const top = `order by ${order} limit ${limit}`;
  return Array.from({ length: Math.ceil(branches.length / MAX_BRANCHES) }, (_, part) => {
    const some = branches.slice(part * MAX_BRANCHES, (part + 1) * MAX_BRANCHES);
    return `${some.map((branch) => `select * from (${branch} ${top}) branch`).join(" union all ")} ${top}`;
  });
}
