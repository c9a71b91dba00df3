// How large rows are, asked before they are read, so that a page can end before it fills memory.

import { sql } from "kysely";
import { selectMany } from "./batch.js";
import { entryIdOf, entryIdsOf } from "./queue/entries.js";
import type { Store } from "./store.js";
import type { RunRow } from "./tables/runs.js";

const ID_BYTES = 8;

function bytesOf(...columns: string[]) {
  const lengths = columns.map((column) => sql`coalesce(octet_length(${sql.ref(column)}), 0)`);
  return sql<number>`${sql.join(lengths, sql` + `)}`.as("bytes");
}

/** Of what a list shows of each job: its definition and its children. */
export async function jobBytes(store: Store, ids: number[]): Promise<Map<number, number>> {
  const children = sql<number>`(select count(*) from job_child where job_child.job_id = job.id)`;
  const query = store.db.selectFrom("job").select(["id", bytesOf("spec"), children.as("children")]);
  const rows = await selectMany(ids, (some) => query.where("id", "in", some).execute());
  return new Map(rows.map((row) => [row.id, row.bytes + ID_BYTES * row.children]));
}

/** Of the definitions and scripts of an app's jobs, oldest first. */
export function listDefinitionBytes(
  { db }: Store,
  appId: number,
  afterId: number,
  limit: number,
): Promise<{ id: number; bytes: number; scriptBytes: number | null }[]> {
  const ofScript = sql<number | null>`(select octet_length(source) from job_script
    where job_script.job_id = job.id and job_script.version = job.script_version)`;
  const query = db.selectFrom("job").select(["id", bytesOf("spec"), ofScript.as("scriptBytes")]);
  return query.where("app_id", "=", appId).where("id", ">", afterId).orderBy("id").limit(limit).execute();
}

/** Of the texts that a list shows of each run. Most runs have none. */
export async function runBytes(store: Store, runs: RunRow[]): Promise<Map<number, number>> {
  const ids = runs.map(({ id }) => id);
  const bytes = bytesOf("param", "executors", "message", "late_message", "task");
  const rows = await selectMany(ids, (some) =>
    store.db.selectFrom("run_detail").select(["run_id", bytes]).where("run_id", "in", some).execute(),
  );
  const entries = await selectMany(entryIdsOf(runs), (some) =>
    store.db
      .selectFrom("queue_entry")
      .select(["id", bytesOf("param")])
      .where("id", "in", some)
      .execute(),
  );
  const ofRuns = new Map(rows.map((row) => [row.run_id, row.bytes]));
  const ofEntries = new Map(entries.map((entry) => [entry.id, entry.bytes]));
  return new Map(runs.map((run) => [run.id, (ofRuns.get(run.id) ?? 0) + (ofEntries.get(entryIdOf(run)) ?? 0)]));
}
