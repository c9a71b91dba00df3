import { deleteMany } from "./batch.js";
import { insertSerial } from "./serial.js";
import type { Store } from "./store.js";
import type { AlarmDeliveryRow } from "./tables/alarms.js";

export async function insertDelivery(store: Store, delivery: Omit<AlarmDeliveryRow, "id">): Promise<AlarmDeliveryRow> {
  return { ...delivery, id: await insertSerial(store, "alarm_delivery", delivery) };
}

/** False when another attempt has begun since `delivery` was read, or it is no longer pending. */
export async function updatePendingDelivery(
  store: Store,
  delivery: Pick<AlarmDeliveryRow, "id" | "attempts">,
  changes: Partial<AlarmDeliveryRow>,
): Promise<boolean> {
  const { numUpdatedRows } = await store.db
    .updateTable("alarm_delivery")
    .set(changes)
    .where("id", "=", delivery.id)
    .where("attempts", "=", delivery.attempts)
    .where("state", "=", "PENDING")
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

export async function updatePendingDeliveries(
  store: Store,
  channel: string,
  changes: Partial<AlarmDeliveryRow>,
): Promise<void> {
  await store.db
    .updateTable("alarm_delivery")
    .set(changes)
    .where("channel", "=", channel)
    .where("state", "=", "PENDING")
    .execute();
}

export function dueDelivery(store: Store, channel: string, now: number): Promise<AlarmDeliveryRow | undefined> {
  return store.db
    .selectFrom("alarm_delivery")
    .selectAll()
    .where("channel", "=", channel)
    .where("state", "=", "PENDING")
    .where("next_attempt_at", "<=", now)
    .orderBy("next_attempt_at")
    .limit(1)
    .executeTakeFirst();
}

/** Newest first. */
export function listDeliveries(
  store: Store,
  { channel, state, before }: { channel?: string; state?: AlarmDeliveryRow["state"]; before?: number },
  limit: number,
): Promise<AlarmDeliveryRow[]> {
  let query = store.db.selectFrom("alarm_delivery").selectAll();
  if (channel) query = query.where("channel", "=", channel);
  if (state) query = query.where("state", "=", state);
  if (before) query = query.where("id", "<", before);
  return query.orderBy("id", "desc").limit(limit).execute();
}

/** Deletes up to `limit` that finished before `time`, and says how many. */
export async function purgeDeliveries(store: Store, time: number, limit: number): Promise<number> {
  const rows = await store.db
    .selectFrom("alarm_delivery")
    .select("id")
    .where("finished_at", ">", 0)
    .where("finished_at", "<", time)
    .limit(limit)
    .execute();
  const ids = rows.map(({ id }) => id);
  await deleteMany(store, "alarm_delivery", "id", ids);
  return ids.length;
}
