// What two of the three databases say in the same way.
import { sql } from "kysely";
import type { Adapter, Merge, Phrases } from "../store.js";

export const MERGES: Record<Merge, (stored: string, given: string) => string> = {
  replace: (_stored, given) => given,
  add: (stored, given) => `${stored} + ${given}`,
  min: (stored, given) => `least(${stored}, ${given})`,
  max: (stored, given) => `greatest(${stored}, ${given})`,
};

export const COMMON_TEXT_PHRASES: Pick<Phrases, "lower" | "contains" | "jsonMember"> = {
  lower: (text) => sql`lower(${text})`,
  contains: (text, part) => sql`instr(${text}, ${part}) > 0`,
  jsonMember: (json, name) => sql`json_extract(${json}, ${`$.${name}`})`,
};

export const incrementReturning: Adapter["increment"] = async (db, name, by) => {
  const { last_id } = await db
    .updateTable("counter")
    .set((eb) => ({ last_id: eb("last_id", "+", by) }))
    .where("name", "=", name)
    .returning("last_id")
    .executeTakeFirstOrThrow();
  return last_id;
};
