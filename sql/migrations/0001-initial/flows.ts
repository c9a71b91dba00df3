import type { Schema } from "../schema.js";

export async function createFlowTables(schema: Schema): Promise<void> {
  await schema.table(
    "flow",
    {
      id: "id",
      run_id: "bigint",
      app_id: "integer",
      job_id: "bigint",
      kind: "smallint",
      total: "integer",
      running: "integer",
      succeeded: "integer",
      failed: "integer",
      skipped: "integer",
      next_place: "integer",
      listed_by: "bigint",
      listed: "integer",
      listed_bytes: "integer",
    },
    { indexes: [["run_id"], ["kind", "id"]] },
  );
  await schema.table("flow_spec", { id: "id", spec: "text", times: "text" });
  await schema.table(
    "flow_task",
    {
      flow_id: "bigint",
      place: "integer",
      state: "smallint",
      firing_id: "bigint",
      app_id: "integer",
      message: "text",
      item: "text",
      output: "text",
    },
    { primary: ["flow_id", "place"] },
  );
  await schema.table(
    "made_up",
    { job_id: "bigint", scheduled_at: "bigint" },
    { primary: ["job_id", "scheduled_at"], indexes: [["scheduled_at"]] },
  );
}
