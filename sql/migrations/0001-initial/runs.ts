import type { Schema } from "../schema.js";

export async function createRunTables(schema: Schema): Promise<void> {
  await schema.table(
    "run",
    {
      id: "id",
      due_second: "bigint",
      job_id: "bigint",
      due_at: "bigint",
      origin: "smallint",
      origin_id: "bigint",
      shard: "integer",
      attempt: "smallint",
      app_id: "integer",
      firing_id: "bigint",
      shard_total: "integer",
      scheduled_at: "bigint",
      retry_at: "bigint",
      state: "smallint",
      reason: "smallint",
      executor_id: "bigint",
      started_at: "bigint",
      ended_at: "bigint",
    },
    { unique: [["due_second", "job_id", "due_at", "origin", "origin_id", "shard", "attempt"]], rewritten: true },
  );
  await schema.table("run_detail", {
    run_id: "id",
    param: { nullable: "text" },
    executors: { nullable: "text" },
    trace: { nullable: "text" },
    message: "text",
    log_tail: "text",
    missed_last_at: "bigint",
    missed_count: "bigint",
    late_state: "smallint",
    late_message: "text",
    task: { nullable: "text" },
    given: { nullable: "text" },
    output: { nullable: "text" },
    flow_kind: { nullable: "smallint" },
  });
  await schema.table("open_run", {
    run_id: "id",
    app_id: "integer",
    job_id: "bigint",
    due_at: "bigint",
    retry_at: "bigint",
    state: "smallint",
    reason: "smallint",
    executor_id: "bigint",
    accepted: "smallint",
  });
  await schema.table(
    "unsuccessful_run",
    { run_id: "id", due_at: "bigint", app_id: "integer", job_id: "bigint", state: "smallint" },
    {
      indexes: [
        ["state", "due_at"],
        ["app_id", "state", "due_at"],
        ["job_id", "state", "due_at"],
      ],
    },
  );
  await schema.table(
    "job_minute",
    {
      job_id: "bigint",
      minute: "integer",
      app_id: "integer",
      first_second: "smallint",
      last_second: "smallint",
      may_succeed: "smallint",
    },
    {
      primary: ["job_id", "minute", "app_id"],
      indexes: [["app_id", "minute", "job_id", "first_second", "last_second"]],
    },
  );
  await schema.table(
    "run_count",
    {
      period: "integer",
      start_at: "bigint",
      app_id: "integer",
      succeeded: "bigint",
      failed: "bigint",
      timed_out: "bigint",
      cancelled: "bigint",
      skipped: "bigint",
      lost: "bigint",
      missed: "bigint",
      lateness_runs: "bigint",
      lateness_sum: "bigint",
      lateness_max: "bigint",
      last_success_at: "bigint",
    },
    { primary: ["period", "start_at", "app_id"], indexes: [["app_id", "period", "start_at"]] },
  );
}
