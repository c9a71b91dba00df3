import { inPartitions } from "./partitions.js";
import type { Store } from "./store.js";
import type { ExecutorRow } from "./tables/cluster.js";

export function listCurrentExecutors(store: Store, partitionIds: number[]): Promise<ExecutorRow[]> {
  return store.db
    .selectFrom("executor")
    .selectAll()
    .where("ended_at", "=", 0)
    .where(inPartitions("app_id", partitionIds))
    .orderBy("id")
    .execute();
}
