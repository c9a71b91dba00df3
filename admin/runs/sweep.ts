import { RunReason } from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../proto/time.js";
import type { Partition } from "../cluster/partition.js";
import type { Term } from "../cluster/term.js";
import { Phase } from "./live-run.js";

/** A run that is open this long after its due time is listed in `open_run`. Most end sooner and never are. */
const LIST_AFTER_MS = 3 * SECOND;
/** While the database is strained, listing would only add to the strain. It costs a longer scan at a takeover. */
const STRAINED_LIST_AFTER_MS = 20 * SECOND;

/** Everything that happens to runs and executors because time has passed. */
export function sweep(term: Term): void {
  // Without the lease this admin may have been frozen, and the silence that it sees is its own.
  if (!term.leased) return;
  term.flows.check();
  for (const app of term.apps.values()) {
    if (app.partition.stage !== "ready") continue;
    term.registry.checkLeases(app);
    term.dispatcher.checkWaiting(app);
    term.httpRuns.checkOn(app);
  }
  listLingering(term);
}

function listLingering({ clock, dispatcher, ledger, partitions, runs }: Term): void {
  const cutoff = clock.now() - (ledger.strained ? STRAINED_LIST_AFTER_MS : LIST_AFTER_MS);
  const advanced = new Set<Partition>();
  for (const partition of partitions.values()) {
    // Whole seconds, and not past the pre-read, whose runs would otherwise be listed as they are made.
    const before = Math.floor(Math.min(cutoff, partition.readThroughAt) / SECOND) * SECOND;
    if (partition.stage !== "ready" || before <= partition.listedBefore) continue;
    partition.listedBefore = before;
    advanced.add(partition);
  }
  if (!advanced.size) return;
  for (const run of runs.unlistedBefore(cutoff)) {
    const { partition } = run.job.app;
    if (!advanced.has(partition) || run.dueAt >= partition.listedBefore) continue;
    ledger.changes.runs.list(run);
    if (run.phase === Phase.blocked) dispatcher.showWaiting(run, RunReason.EARLIER_RUN);
  }
}
