import { inPartitions } from "./partitions.js";
import type { Store } from "./store.js";
import type { CalendarRow } from "./tables/calendars.js";

export type CalendarSummary = Omit<
  CalendarRow,
  "spec" | "previous_days" | "days_version" | "days_saved_at" | "deleted"
>;
export type CalendarVersion = Pick<CalendarRow, "name" | "days_version" | "deleted">;

/** Jobs in these states whose next time was worked out from an earlier version of the calendar. */
export interface Lagging {
  name: string;
  version: number;
  states: number[];
  /** Default: all. */
  partitionIds?: number[];
}

/** Also one that has been deleted. */
export function findCalendar(store: Store, name: string): Promise<CalendarRow | undefined> {
  return store.db.selectFrom("calendar").selectAll().where("name", "=", name).executeTakeFirst();
}

export function listCalendars(store: Store): Promise<CalendarSummary[]> {
  const columns = ["name", "title", "version", "days", "created_at", "updated_at"] as const;
  return store.db.selectFrom("calendar").select(columns).where("deleted", "=", 0).orderBy("name").execute();
}

/** Without names, of all. */
export function readCalendarVersions(store: Store, names?: string[]): Promise<CalendarVersion[]> {
  const query = store.db.selectFrom("calendar").select(["name", "days_version", "deleted"]);
  return (names ? query.where("name", "in", names) : query).execute();
}

/** False if the stored row no longer has the version before this one's. */
export async function replaceCalendar(store: Store, { name, ...row }: CalendarRow): Promise<boolean> {
  const query = store.db.updateTable("calendar").set(row).where("name", "=", name);
  return (await query.where("version", "=", row.version - 1).executeTakeFirstOrThrow()).numUpdatedRows > 0;
}

export function findJobsUsing(store: Store, name: string, limit: number): Promise<{ id: number; name: string }[]> {
  return store.db
    .selectFrom("job")
    .select(["id", "name"])
    .where("calendar", "=", name)
    .orderBy("id")
    .limit(limit)
    .execute();
}

export async function findLaggingJobIds(
  store: Store,
  lagging: Lagging,
  afterId: number,
  limit: number,
): Promise<number[]> {
  const { name, version, states, partitionIds } = lagging;
  let query = store.db.selectFrom("job").select("id").where("calendar", "=", name).where("id", ">", afterId);
  query = query.where("calendar_version", "<", version).where("state", "in", states);
  if (partitionIds) query = query.where(inPartitions("app_id", partitionIds));
  return (await query.orderBy("id").limit(limit).execute()).map(({ id }) => id);
}
