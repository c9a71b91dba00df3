import { messageOf } from "../../proto/errors.js";
import { type Executor, ExecutorKind, ExecutorState } from "../../proto/gen/tickwheel/v1/executor.js";
import { RunReason } from "../../proto/gen/tickwheel/v1/run.js";
import { toTimestamp } from "../../proto/time.js";
import { auditRow } from "../access/audit.js";
import { appOf, type Call, type Handlers } from "../api/call.js";
import { requiredLine } from "../base/input.js";
import type { Ownership } from "../cluster/ownership.js";
import type { Term } from "../cluster/term.js";
import type { History } from "../history/history.js";
import { logQuery, logSource } from "../runs/logs.js";
import type { Triggers } from "../runs/triggers.js";
import { executorErrors } from "./errors.js";
import type { Link } from "./link.js";
import type { LiveExecutor } from "./live-executor.js";

/** The calls that the admin relays to an executor. */
export function executorHandlers(ownership: Ownership, triggers: Triggers, history: History): Handlers<"executor"> {
  async function named(term: Term, call: Call, name: string): Promise<LiveExecutor> {
    const wanted = requiredLine("executor", name, 255);
    await term.owned(appOf(call)).settled;
    const executor = term.owned(appOf(call)).named(wanted);
    if (!executor) throw executorErrors.EXECUTOR_NOT_FOUND({ app: appOf(call).name, executor: wanted });
    return executor;
  }

  return {
    async listExecutors(_request, call) {
      const { term } = ownership;
      const app = term.owned(appOf(call));
      await app.settled;
      const shown = app.executors.filter(({ listed }) => listed);
      return { executors: shown.map((executor) => describe(executor, term)) };
    },

    async trigger({ jobId, executor, param, requestId }, call) {
      const executors = [requiredLine("executor", executor, 255)];
      return { run: await triggers.trigger({ id: jobId, param, executors, requestId }, call) };
    },

    async beat({ executor }, call) {
      const { term } = ownership;
      const target = await named(term, call, executor);
      const startedAt = term.clock.monotonic();
      await ask(target, (link) => link.beat());
      return { roundTripMs: term.clock.monotonic() - startedAt };
    },

    async idleBeat({ jobId, executor }, call) {
      return { idle: await ask(await named(ownership.term, call, executor), (link) => link.idleBeat(jobId)) };
    },

    async kill({ jobId, executor }, call) {
      const { term } = ownership;
      const target = await named(term, call, executor);
      const runs = [...target.runs].filter((run) => run.job.id === jobId && (run.unsent || run.handedOver));
      for (const run of runs) term.kills.kill(run, RunReason.KILLED);
      const runIds = runs.map(({ id }) => id);
      term.ledger.changes.append(
        "audit",
        auditRow(call, term.clock.now(), { subject: target.name, jobId, after: { runIds } }),
      );
      await term.ledger.committed();
      return { runIds };
    },

    async drainExecutor({ executor, resume }, call) {
      const { term } = ownership;
      const target = await named(term, call, executor);
      const change = { subject: target.name, before: { drained: target.drained }, after: { drained: !resume } };
      target.drained = !resume;
      if (target.drained) term.registry.reroute(target);
      term.dispatcher.wakeSoon(target.app);
      term.ledger.changes.executors.add(target);
      term.ledger.changes.append("audit", auditRow(call, term.clock.now(), change));
      await term.ledger.committed();
      return {};
    },

    async log({ runId, cursor }, call) {
      const found = await history.get(runId);
      const executor = logSource(ownership.term.owned(appOf(call)), found);
      if (!executor) throw executorErrors.EXECUTOR_NOT_FOUND({ app: appOf(call).name, executor: found.run.executor });
      const page = await ask(executor, (link) => link.log(logQuery(found.row, cursor)));
      // An executor need not keep a log that the stored tail holds whole.
      const tail = cursor === 0 ? found.run.logTail : "";
      return { page: page.found || !tail ? page : { text: tail, nextCursor: Buffer.byteLength(tail), found: true } };
    },
  };
}

async function ask<T>({ link, name }: LiveExecutor, question: (link: Link) => Promise<T>): Promise<T> {
  if (!link) throw executorErrors.EXECUTOR_SILENT({ executor: name, cause: "it is not connected" });
  return question(link).catch((error) => {
    throw executorErrors.EXECUTOR_SILENT({ executor: name, cause: messageOf(error) });
  });
}

function describe(executor: LiveExecutor, { clock }: Term): Executor {
  const { name, instanceId, isHttp, manual, details } = executor;
  const heard = !isHttp || details.registration;
  let state: ExecutorState = executor.ready ? ExecutorState.READY : ExecutorState.RECONNECTING;
  if (!executor.expected) state = ExecutorState.DRAINING;
  return {
    name,
    instanceId,
    kind: manual ? ExecutorKind.HTTP_MANUAL : isHttp ? ExecutorKind.HTTP : ExecutorKind.STREAM,
    state,
    version: details.version,
    handlers: details.handlers,
    labels: details.labels,
    acceptsScripts: isHttp ? executor.app.known.spec.allowHttpScripts : details.acceptsScripts,
    capacity: details.capacity,
    drained: executor.drained,
    openRuns: executor.runs.size,
    lastBeatAt: heard ? toTimestamp(clock.now() - Math.round(clock.monotonic() - executor.heardAt)) : undefined,
  };
}
