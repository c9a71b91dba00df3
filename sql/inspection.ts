import { select } from "./history/query.js";
import type { Store } from "./store.js";

/** As in the contract. */
const STARTED = 2;

export function readDurabilitySettings(store: Store): Promise<{ name: string; value: string }[]> {
  return store.adapter.durability(store.db);
}

export interface JobNeedRow {
  app: string;
  handler: string;
  /** 0 for a job that runs a handler. */
  language: number;
  jobs: number;
  firstJobId: number;
}

/** What the jobs that fire by themselves or after a parent ask of an executor. */
export function listJobNeeds(store: Store): Promise<JobNeedRow[]> {
  return select<JobNeedRow>(
    store,
    `select a.name as app, n.handler, n.language, n.jobs, n.first_id as "firstJobId" from (
        select j.app_id, j.handler, coalesce(s.language, 0) as language, count(*) as jobs, min(j.id) as first_id
        from job j left join job_script s on j.handler = '' and s.job_id = j.id and s.version = j.script_version
        where j.state = ${STARTED} or j.id in (select child_id from job_child)
        group by j.app_id, j.handler, coalesce(s.language, 0)
      ) n join app a on a.id = n.app_id order by n.first_id`,
  );
}
