import { select, through } from "./history/query.js";
import type { Store } from "./store.js";

/** As in the contract. */
const STARTED = 2;

export interface AppSummary {
  jobs: number;
  hasStartedJobs: boolean;
  executors: number;
  drainedExecutors: number;
}

/** In the order of `appIds`. */
export async function summarizeApps(store: Store, appIds: number[]): Promise<AppSummary[]> {
  if (!appIds.length) return [];
  const ofApp = `from ${through(store, "job", "j", "app_id_id")} where j.app_id = a.id`;
  const rows = await select<{ id: number; jobs: number; started: number; executors?: number; drained?: number }>(
    store,
    `select a.id, e.executors, e.drained,
        (select count(*) ${ofApp}) as jobs, exists (select 1 ${ofApp} and j.state = ${STARTED}) as started
      from app a left join (
        select app_id, count(*) as executors, count(case when details like '%"drained":true%' then 1 end) as drained
        from executor where ended_at = 0 group by app_id
      ) e on e.app_id = a.id
      where a.id in (${appIds})`,
  );
  const byId = new Map(rows.map((row) => [row.id, row]));
  return appIds.map((id) => {
    const row = byId.get(id);
    return {
      jobs: row?.jobs ?? 0,
      hasStartedJobs: Boolean(row?.started),
      executors: row?.executors ?? 0,
      drainedExecutors: row?.drained ?? 0,
    };
  });
}
