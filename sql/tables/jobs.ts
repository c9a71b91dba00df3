import type { Generated } from "kysely";

export interface JobTables {
  job: JobRow;
  job_child: JobChildRow;
  job_script: JobScriptRow & { id: Generated<number> };
  job_inbox: InboxRow & { id: Generated<number> };
}

export interface JobRow extends JobProgress {
  app_id: number;
  name: string;
  job_key: string | null;
  handler: string;
  author: string;
  /** Name, key, handler and author in lower case. */
  search: string;
  /** JSON of a JobSpec, less its children and its script's source. */
  spec: string;
  /** The name of its schedule's calendar. */
  calendar: string | null;
  /** 0 for a job that has never had a script. */
  script_version: number;
  version: number;
  /** A JobManager. */
  managed_by: number;
  problem: string;
  /** Times up to this may have fired before the job was last stopped, even if the clock has since been set back. */
  fired_through: number;
  created_at: number;
  updated_at: number;
}

/** The columns that change as a job fires. */
export interface JobProgress {
  id: number;
  state: number;
  /** The first time that has no run or record yet. For a paced job, only a lower bound on it. */
  next_fire_at: number | null;
  /** The `days_version` of its calendar by which that time was worked out, or 0. */
  calendar_version: number;
  /** It fires so often that its partition's cursor stands in for `next_fire_at`, which saves a write for each run. */
  paced: number;
  /** An alarm has been raised and no firing has succeeded since. */
  failing: number;
}

export interface JobChildRow {
  job_id: number;
  child_id: number;
}

export interface JobScriptRow {
  job_id: number;
  version: number;
  language: number;
  source: string;
  remark: string;
  saved_by: string;
  saved_at: number;
}

/** A firing that the job's owner has yet to make. With origin 0, a letter, or only the word to read the job's row. */
export interface InboxRow {
  job_id: number;
  origin: number;
  origin_id: number;
  /** The app whose owner it is for, in place of the job's. */
  app_id: number | null;
  /** JSON: from a flow to a task's job, or back. */
  letter: string | null;
}
