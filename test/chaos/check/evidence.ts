import type { Origin, RunReason, RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import { originFromJSON, runReasonFromJSON, runStateFromJSON } from "../../../proto/gen/tickwheel/v1/run.js";
import type { Database } from "../../../sql/database.js";
import type { DirectedFlow } from "../flows/director.js";
import type { FlowJob } from "../flows/workload.js";
import type { Start } from "../journal.js";
import type { AcknowledgedTrigger } from "../operator.js";
import type { PlannedJob } from "../workload.js";

/** A run as the database has it. */
export interface StoredRun {
  id: number;
  jobId: number;
  firingId: number;
  dueAt: number;
  origin: Origin;
  /** For a task, the attempt of its flow. */
  originId: number;
  shard: number;
  shardTotal: number;
  attempt: number;
  state: RunState;
  reason: RunReason;
  executor: string;
  param: string | null;
  missedLastAt: number;
  missedCount: number;
  hasLateResult: boolean;
}

/** All but `runs` was gathered without the product. */
export interface Evidence {
  jobs: PlannedJob[];
  triggers: AcknowledgedTrigger[];
  flowJobs: FlowJob[];
  flows: DirectedFlow[];
  starts: Start[];
  runs: StoredRun[];
  /** The executor processes that were killed, cut off past their lease, or stopped with results in hand. */
  gone: Set<string>;
  /** Turns machine time into the database's, at the latest. */
  databaseTime(at: number): number;
}

/** The promise that is broken, or the rule. */
export type Breach =
  | "unaccounted for"
  | "started twice"
  | "left open"
  | "no recovery"
  | "started early"
  | "wrong record"
  | "acknowledged but absent"
  | "lost without cause"
  | "ran after its stop"
  | "block strategy"
  | "retries"
  | "shards"
  | "children"
  | "labels"
  | "workflow"
  | "map-reduce"
  | "backfill"
  | "cancel"
  | "crash or wrong answer";

export type Report = (breach: Breach, detail: string, about?: object) => void;

/** Reads the tables themselves, and not what the API makes of them. */
export async function readRuns({ db }: Database): Promise<StoredRun[]> {
  const executors = new Map(
    (await db.selectFrom("executor").select(["id", "name"]).execute()).map((row) => [row.id, row.name]),
  );
  const runs: StoredRun[] = [];
  for (;;) {
    const rows = await db
      .selectFrom("run")
      .leftJoin("run_detail", "run_id", "id")
      .selectAll("run")
      .select(["param", "missed_last_at", "missed_count", "late_state", "task"])
      .where("id", ">", runs.at(-1)?.id ?? 0)
      .orderBy("id")
      .limit(20_000)
      .execute();
    if (!rows.length) return runs;
    for (const row of rows)
      runs.push({
        id: row.id,
        jobId: row.job_id,
        firingId: row.firing_id,
        dueAt: row.due_at,
        origin: originFromJSON(row.origin),
        originId: row.task ? JSON.parse(row.task).runId : row.origin_id,
        shard: row.shard,
        shardTotal: row.shard_total,
        attempt: row.attempt,
        state: runStateFromJSON(row.state),
        reason: runReasonFromJSON(row.reason),
        executor: executors.get(row.executor_id) ?? "",
        param: row.param,
        missedLastAt: row.missed_last_at ?? 0,
        missedCount: row.missed_count ?? 0,
        hasLateResult: Boolean(row.late_state),
      });
  }
}
