import { RunReason, RunState, runStateToNumber } from "../../proto/gen/tickwheel/v1/run.js";
import { Outcome, type RunResult } from "../../proto/gen/tickwheel/v1/work.js";
import { cutText, MAX_RESULT_BYTES } from "../../proto/text.js";
import { DAY } from "../../proto/time.js";
import { insertMany } from "../../sql/batch.js";
import { findAwaitingLateResult } from "../../sql/open-runs.js";
import type { KnownApp } from "../apps/app-directory.js";
import type { Term } from "../cluster/term.js";
import { type LiveRun, Phase } from "./live-run.js";
import { emptyDetail } from "./run-rows.js";

const STATES: Partial<Record<Outcome, RunState>> = {
  [Outcome.SUCCEEDED]: RunState.SUCCEEDED,
  [Outcome.TIMED_OUT]: RunState.TIMED_OUT,
};

/**
 * Takes effect at once, and resolves when the results are on disk and may be acknowledged. `sender` is the instance id of
 * the stream that brought them, or empty.
 */
export async function storeResults(term: Term, known: KnownApp, results: RunResult[], sender: string): Promise<void> {
  const app = term.owned(known);
  const now = term.clock.now();
  const strays: RunResult[] = [];
  for (const result of results) {
    const run = term.runs.get(result.runId);
    if (!run) strays.push(result);
    else if (run.job.app === app && run.handedOver && run.executor?.instanceId === (result.instanceId || sender)) {
      apply(term, run, result, now);
    }
  }
  await term.ledger.committed();
  if (strays.length) await keepLateResults(term, known, strays, sender);
}

function apply(term: Term, run: LiveRun, result: RunResult, now: number): void {
  const http = run.executor?.isHttp;
  // A cancellation that the admin did not ask for is work left undone.
  let state = STATES[result.outcome] ?? RunState.FAILED;
  run.message = storable(result.message, "start");
  run.logTail = storable(result.logTail, "end");
  run.startedAt = plausible(result.startedAtMs, now) || run.startedAt;
  run.endedAt = plausible(result.endedAtMs, now);
  // Some HTTP executors report success for a run that they killed.
  if (http && run.killedFor === RunReason.KILLED) state = RunState.CANCELLED;
  const objection =
    state === RunState.SUCCEEDED && (result.output || run.firing.task) && term.tasks.accept(run, result);
  if (objection) [state, run.message] = [RunState.FAILED, objection];
  if (http) term.httpRuns.reported(run);
  if (run.phase === Phase.unsure) term.lanes.reviewSoon(run.lane);
  term.outcomes.end(run, state, RunReason.UNSPECIFIED, result.handlerStillRunning && !http);
}

/** Most results for runs that are no longer open are repeats. One for a LOST run is news, but sets nothing off. */
async function keepLateResults(term: Term, known: KnownApp, results: RunResult[], sender: string): Promise<void> {
  const byId = new Map(results.map((result) => [result.runId, result]));
  const lost = await findAwaitingLateResult(term.database, known.id, [...byId.keys()], runStateToNumber(RunState.LOST));
  const rows = lost.flatMap(({ id, instance_id }) => {
    const { outcome, message, logTail, instanceId } = byId.get(id) as RunResult;
    if (instance_id !== (instanceId || sender)) return [];
    const state = outcome === Outcome.CANCELLED ? RunState.CANCELLED : (STATES[outcome] ?? RunState.FAILED);
    const late = { late_state: runStateToNumber(state), late_message: storable(message, "start") };
    return [{ ...emptyDetail(id), ...late, log_tail: storable(logTail, "end") }];
  });
  if (!rows.length) return;
  term.owned(known);
  term.ledger.changes.steps.push((trx) =>
    insertMany(trx, "run_detail", rows, {
      key: ["run_id"],
      merge: { late_state: "replace", late_message: "replace", log_tail: "replace" },
    }),
  );
  await term.ledger.committed();
}

/** No text from an executor may fail its batch. */
export function storable(text: string, keep: "start" | "end"): string {
  return text && cutText(text, MAX_RESULT_BYTES, keep).toWellFormed().replaceAll("\0", "\uFFFD");
}

/** 0 for a time that no clock, however wrong, would give. */
function plausible(ms: number, now: number): number {
  return Math.abs(ms - now) < 3660 * DAY ? ms : 0;
}
