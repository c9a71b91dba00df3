import type { Schema } from "../schema.js";

export async function createCalendarTables(schema: Schema): Promise<void> {
  await schema.table(
    "calendar",
    {
      name: 64,
      title: 255,
      spec: "text",
      version: "bigint",
      days: "text",
      days_version: "integer",
      days_saved_at: "bigint",
      previous_days: "text",
      deleted: "smallint",
      created_at: "bigint",
      updated_at: "bigint",
    },
    { primary: ["name"] },
  );
}
