import { inPartitions } from "./partitions.js";
import type { Store } from "./store.js";
import type { InboxRow } from "./tables/jobs.js";

/** The oldest rows for the partitions' apps and jobs, and those for jobs that no longer exist. */
export function readInbox(
  store: Store,
  partitionIds: number[],
  limit: number,
): Promise<(InboxRow & { id: number; job_app_id: number | null })[]> {
  return store.db
    .selectFrom("job_inbox")
    .leftJoin("job", "job.id", "job_inbox.job_id")
    .selectAll("job_inbox")
    .select("job.app_id as job_app_id")
    .where((eb) =>
      eb.or([
        inPartitions("job_inbox.app_id", partitionIds),
        eb.and([
          eb("job_inbox.app_id", "is", null),
          eb.or([eb("job.app_id", "is", null), inPartitions("job.app_id", partitionIds)]),
        ]),
      ]),
    )
    .orderBy("job_inbox.id")
    .limit(limit)
    .execute();
}
