// The calls that count and start a backfill.
import type {
  Backfill,
  PreviewBackfillRequest,
  PreviewBackfillResponse,
  StartBackfillRequest,
} from "../../proto/gen/tickwheel/v1/flow.js";
import { BlockStrategy } from "../../proto/gen/tickwheel/v1/job.js";
import { FlowKind, Origin } from "../../proto/gen/tickwheel/v1/run.js";
import { toTimestamp } from "../../proto/time.js";
import { auditRow } from "../access/audit.js";
import { appOf, type Call } from "../api/call.js";
import { inRange, verbatim } from "../base/input.js";
import type { Term } from "../cluster/term.js";
import { MAX_PARAM_BYTES } from "../jobs/job-spec.js";
import type { LiveJob } from "../jobs/live-job.js";
import type { Remember } from "../jobs/requests.js";
import { Firing } from "../runs/live-firing.js";
import { timesOf } from "./backfill-times.js";
import { flowErrors } from "./errors.js";
import { newProgress } from "./flow.js";

const PREVIEWED_TIMES = 100;

export async function previewBackfill(
  term: Term,
  request: PreviewBackfillRequest,
  call: Call,
): Promise<PreviewBackfillResponse> {
  const { times, range } = await timesOf(term, await loadJob(term, request.jobId, call), request.range);
  const shown = times.slice(0, PREVIEWED_TIMES).map((time) => new Date(time).toISOString());
  return { count: times.length, times: shown, lastAt: toTimestamp(times.at(-1)), range };
}

/** Gives the id of its coordinating run, once that is on disk. */
export async function startBackfill(
  term: Term,
  request: StartBackfillRequest,
  call: Call,
  remember: Remember,
): Promise<number> {
  const { jobId, overlap } = request;
  const concurrency = inRange("concurrency", request.concurrency || 1, 1, 1000);
  const param = request.param === undefined ? undefined : verbatim("param", request.param, MAX_PARAM_BYTES);
  const found = await loadJob(term, jobId, call);
  if (concurrency > 1 && !overlap && found.spec.blockStrategy !== BlockStrategy.PARALLEL)
    throw flowErrors.BACKFILL_WOULD_OVERLAP({ field: "concurrency" });
  checkNoBackfill(found);
  const { times, range } = await timesOf(term, found, request.range);
  if (!times.length) throw flowErrors.NO_TIMES_TO_BACKFILL();

  await term.jobs.load([jobId]);
  const job = term.jobs.owned(jobId, appOf(call));
  checkNoBackfill(job);
  const firing = new Firing(job, Origin.BACKFILL, 0, term.clock.now());
  firing.coordinates = FlowKind.BACKFILL;
  const run = term.firings.fire(firing, { index: 0, total: 1 });
  const spec: Backfill = { range, concurrency, overlap, param, startedBy: call.caller.name };
  const { changes } = term.ledger;
  changes.flows.create(run, newProgress(0, times.length), spec, times);
  const after = (): object => ({ runId: run.id, ...range, times: times.length, concurrency, overlap, param });
  changes.append("audit", () => auditRow(call, firing.dueAt, { subject: job.spec.name, jobId, after: after() }));
  remember(changes, () => run.id);
  await term.ledger.committed();
  return run.id;
}

/** One at a time, so that no missed time is made up for twice and the concurrency holds. */
export function checkNoBackfill(job: LiveJob): void {
  const open = [...job.runs].find(({ firing }) => firing.origin === Origin.BACKFILL);
  if (open) throw flowErrors.BACKFILL_UNDER_WAY({ id: open.id });
}

async function loadJob({ jobs }: Term, id: number, call: Call): Promise<LiveJob> {
  await jobs.load([id]);
  return jobs.owned(id, appOf(call));
}
