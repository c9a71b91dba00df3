import {
  type FlowKind,
  flowKindFromJSON,
  originFromJSON,
  RunState,
  runStateFromJSON,
} from "../../proto/gen/tickwheel/v1/run.js";
import { findFlow, keepFlowWith } from "../../sql/flows.js";
import { findFiring, findRun } from "../../sql/history/runs.js";
import { findOutputs } from "../../sql/open-runs.js";
import type { Store } from "../../sql/store.js";
import type { RunRow } from "../../sql/tables/runs.js";
import type { Term } from "../cluster/term.js";
import type { LiveJob } from "../jobs/live-job.js";
import { Firing, type FiringInputs } from "../runs/live-firing.js";
import type { LiveRun } from "../runs/live-run.js";

/** A firing that may have done a part of its work, and so is continued where another would be made afresh. */
export interface EarlierFiring {
  /** Unless it has shards instead. */
  kind?: FlowKind;
  /** The last attempt of its coordinating run, or of each shard that did not succeed. */
  latest: [RunRow, ...RunRow[]];
  outputs?: string[];
}

/** Undefined if the firing was no flow, or has been deleted. */
export async function findEndedFlow(store: Store, firingId: number): Promise<EarlierFiring | undefined> {
  const flow = await findFlow(store, firingId);
  const row = flow && (await findRun(store, flow.run_id));
  const latest = row && (await findFiring(store, row)).at(-1);
  return flow && latest && { kind: flowKindFromJSON(flow.kind), latest: [latest] };
}

export async function findEarlierFiring(store: Store, firingId: number): Promise<EarlierFiring | undefined> {
  const first = await findRun(store, firingId);
  if (!first || first.shard_total <= 1) return findEndedFlow(store, firingId);
  const rows = await findFiring(store, first);
  const lastAttempts = [...new Map(rows.map((row) => [row.shard, row])).values()];
  const [failed, ...more] = lastAttempts.filter(({ state }) => runStateFromJSON(state) !== RunState.SUCCEEDED);
  return failed && { latest: [failed, ...more], outputs: await findShardOutputs(store, rows) };
}

/** By shard. */
export async function findShardOutputs(store: Store, rows: RunRow[]): Promise<string[]> {
  const shards = new Map(rows.map(({ id, shard }) => [id, shard]));
  const outputs: string[] = [];
  for (const { run_id, output } of await findOutputs(store, [...shards.keys()]))
    if (output) outputs[shards.get(run_id) as number] = output;
  return outputs;
}

/** Adds attempts to the firing, which wait for their turn like any run. Gives the first. */
export function reopen(
  term: Term,
  job: LiveJob,
  { kind, latest, outputs }: EarlierFiring,
  inputs: Partial<FiringInputs>,
): LiveRun {
  const [row] = latest;
  const firing = new Firing(job, originFromJSON(row.origin), row.origin_id, row.due_at, row.scheduled_at);
  Object.assign(firing, inputs, { id: row.firing_id, coordinates: kind, outputs });
  const [run] = latest.map((last) => term.firings.again(firing, last)) as [LiveRun];
  if (kind) term.ledger.changes.steps.push((trx) => keepFlowWith(trx, firing.id, run.id));
  return run;
}
