import type { Schema } from "../schema.js";

export async function createJobTables(schema: Schema): Promise<void> {
  await schema.table(
    "job",
    {
      id: "id",
      app_id: "integer",
      name: 255,
      job_key: { nullable: 128 },
      handler: 255,
      author: 64,
      search: "text",
      spec: "text",
      script_version: "integer",
      version: "bigint",
      managed_by: "smallint",
      state: "smallint",
      problem: "text",
      next_fire_at: { nullable: "bigint" },
      calendar: { nullable: 64 },
      calendar_version: "integer",
      paced: "smallint",
      fired_through: "bigint",
      failing: "smallint",
      created_at: "bigint",
      updated_at: "bigint",
    },
    { unique: [["app_id", "job_key"]], indexes: [["next_fire_at"], ["app_id", "id"], ["name"], ["calendar", "id"]] },
  );
  await schema.table(
    "job_child",
    { job_id: "bigint", child_id: "bigint" },
    {
      primary: ["job_id", "child_id"],
      indexes: [["child_id"]],
    },
  );
  await schema.table(
    "job_script",
    {
      id: "serial",
      job_id: "bigint",
      version: "integer",
      language: "smallint",
      source: "text",
      remark: 255,
      saved_by: 255,
      saved_at: "bigint",
    },
    { unique: [["job_id", "version"]] },
  );
  await schema.table("job_inbox", {
    id: "serial",
    job_id: "bigint",
    origin: "smallint",
    origin_id: "bigint",
    app_id: { nullable: "integer" },
    letter: { nullable: "text" },
  });
}
