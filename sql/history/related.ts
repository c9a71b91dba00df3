import { selectMany } from "../batch.js";
import type { Store } from "../store.js";
import type { RunDetailRow, RunRow } from "../tables/runs.js";

/** What other tables hold about some runs. */
export interface Related {
  jobNames: Map<number, string>;
  executorNames: Map<number, string>;
  details: Map<number, RunDetailRow>;
  /** Those that are in `open_run`. */
  listed: Set<number>;
}

export async function findRelated(store: Store, rows: RunRow[], withLogTails: boolean): Promise<Related> {
  const distinct = (column: keyof RunRow): number[] => [...new Set(rows.map((row) => row[column]))].filter(Boolean);
  const names = async (table: "job" | "executor"): Promise<Map<number, string>> => {
    const found = await selectMany(distinct(`${table}_id`), (ids) =>
      store.db.selectFrom(table).select(["id", "name"]).where("id", "in", ids).execute(),
    );
    return new Map(found.map(({ id, name }) => [id, name]));
  };
  const details = await selectMany(distinct("id"), (ids) =>
    store.db
      .selectFrom("run_detail")
      .select([
        "run_id",
        "param",
        "executors",
        "trace",
        "message",
        "missed_last_at",
        "missed_count",
        "late_state",
        "late_message",
        "task",
        "flow_kind",
      ])
      .$if(withLogTails, (query) => query.select("output"))
      .select((eb) => (withLogTails ? eb.ref("log_tail") : eb.val("")).as("log_tail"))
      .where("run_id", "in", ids)
      .execute(),
  );
  const listed = await selectMany(distinct("id"), (ids) =>
    store.db.selectFrom("open_run").select("run_id").where("run_id", "in", ids).execute(),
  );
  return {
    jobNames: await names("job"),
    executorNames: await names("executor"),
    details: new Map(details.map((detail) => [detail.run_id, detail])),
    listed: new Set(listed.map((row) => row.run_id)),
  };
}

export function findRuns(store: Store, ids: number[]): Promise<RunRow[]> {
  return selectMany(ids, (some) => store.db.selectFrom("run").selectAll().where("id", "in", some).execute());
}
