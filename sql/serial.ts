import type { Kysely } from "kysely";
import type { NewRow } from "./batch.js";
import type { Row, Store } from "./store.js";
import type { Tables } from "./tables.js";

/** Inserts a row whose id is a `serial`, and gives that id. A row may bring its own; later ones are then above it. */
export async function insertSerial<Table extends keyof Tables>(
  { db, adapter }: Store,
  table: Table,
  row: NewRow<Table>,
): Promise<number> {
  const query = (db as unknown as Kysely<Record<string, Row>>).insertInto(table as string).values(row as Row);
  const { id } = row as { id?: number };
  if (id) {
    await query.execute();
    await adapter.passSerial?.(db, table, id);
    return id;
  }
  if (!db.getExecutor().adapter.supportsReturning) return Number((await query.executeTakeFirstOrThrow()).insertId);
  return Number((await query.returning("id").executeTakeFirstOrThrow()).id);
}
