import { defineErrors } from "../../proto/errors.js";
import type { TriggerJobRequest } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin, type RerunRunRequest, type Run } from "../../proto/gen/tickwheel/v1/run.js";
import { findFiringInputs } from "../../sql/open-runs.js";
import { auditRow } from "../access/audit.js";
import { appOf, type Call } from "../api/call.js";
import { distinct, requiredLine, verbatim } from "../base/input.js";
import type { Ownership } from "../cluster/ownership.js";
import type { Term } from "../cluster/term.js";
import { executorErrors } from "../executors/errors.js";
import { flowErrors } from "../flows/errors.js";
import type { History } from "../history/history.js";
import { toRun } from "../history/run-view.js";
import { MAX_PARAM_BYTES } from "../jobs/job-spec.js";
import type { Remember, Requests } from "../jobs/requests.js";
import { MAX_OPEN_RUNS } from "./firings.js";
import { Firing, readInputs } from "./live-firing.js";
import { toRunDetail, toRunRow } from "./run-rows.js";

const triggerErrors = defineErrors({
  TOO_MANY_OPEN_RUNS: [
    "RESOURCE_EXHAUSTED",
    (p: { limit: number }) =>
      `This admin has ${p.limit} open runs, which is the limit: try again when some have ended, or add executors.`,
  ],
});

/** Firings that a person or a program asks for. */
export class Triggers {
  constructor(
    private readonly ownership: Ownership,
    private readonly requests: Requests,
    private readonly history: History,
  ) {}

  trigger(request: TriggerJobRequest, call: Call): Promise<Run> {
    const param = request.param === undefined ? undefined : verbatim("param", request.param, MAX_PARAM_BYTES);
    const names = distinct("executors", request.executors, 100, (name) => requiredLine("executors", name, 255));
    return this.#once(request.requestId, `job ${request.id}`, call, async (remember) => {
      const { term } = this.ownership;
      await term.jobs.load([request.id]);
      if (names.length) await term.owned(appOf(call)).settled;
      const job = term.jobs.owned(request.id, appOf(call));
      if (names.length && (job.spec.workflow || job.spec.mapReduce))
        throw flowErrors.FLOW_TAKES_NO_EXECUTORS({ id: job.id });
      const unknown = names.find((name) => !job.app.named(name));
      if (unknown) throw executorErrors.EXECUTOR_NOT_FOUND({ app: appOf(call).name, executor: unknown });
      const firing = new Firing(job, Origin.MANUAL, 0, term.clock.now());
      firing.param = param;
      firing.executors = names.length ? names : undefined;
      return this.#fire(term, call, firing, remember);
    });
  }

  rerun({ id, requestId }: RerunRunRequest, call: Call): Promise<Run> {
    return this.#once(requestId, `run ${id}`, call, async (remember) => {
      const { term } = this.ownership;
      const { row, run } = await this.history.get(id);
      if (run.origin === Origin.MAP_REDUCE || run.origin === Origin.BACKFILL)
        throw flowErrors.RESUME_INSTEAD({ id, flow: run.partOf?.runId ?? id });
      const [stored] = run.origin === Origin.SCHEDULE ? [] : await findFiringInputs(term.database, [id]);
      await term.jobs.load([row.job_id]);
      const firing = new Firing(
        term.jobs.owned(row.job_id, appOf(call)),
        Origin.RERUN,
        id,
        term.clock.now(),
        row.scheduled_at,
      );
      firing.param = run.param;
      firing.given = stored && readInputs(stored).given;
      // A broadcast that was never split is repeated whole.
      const shard = row.shard_total > 1 ? { index: row.shard, total: row.shard_total } : undefined;
      return this.#fire(term, call, firing, remember, shard);
    });
  }

  #once(requestId: string, subject: string, call: Call, fire: (remember: Remember) => Promise<Run>): Promise<Run> {
    return this.requests.once(call, subject, requestId, async (runId) => (await this.history.get(runId)).run, fire);
  }

  async #fire(
    term: Term,
    call: Call,
    firing: Firing,
    remember: Remember,
    shard?: { index: number; total: number },
  ): Promise<Run> {
    if (term.runs.size >= MAX_OPEN_RUNS) throw triggerErrors.TOO_MANY_OPEN_RUNS({ limit: MAX_OPEN_RUNS });
    const { job, param, executors, originId } = firing;
    firing.trace = call.credentials.trace;
    const endSpanAfter = term.setting.tracing?.triggering(firing, call);
    const run = term.firings.fire(firing, shard);
    const { changes } = term.ledger;
    const after = () => ({ runId: run.id, rerunOf: originId || undefined, param, executors });
    changes.append("audit", () =>
      auditRow(call, firing.dueAt, { subject: job.spec.name, jobId: job.id, after: after() }),
    );
    remember(changes, () => run.id);
    endSpanAfter?.(term.ledger.committed());
    await term.ledger.committed();
    return toRun(toRunRow(run), {
      now: term.clock.now(),
      app: appOf(call).name,
      jobName: job.spec.name,
      executor: run.executor?.name ?? "",
      detail: toRunDetail(run, true),
    });
  }
}
