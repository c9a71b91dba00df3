// One process with an SDK executor for each app. After SIGUSR2 its next quick handler blocks the event loop.
import { setTimeout as sleep } from "node:timers/promises";
import { createExecutor, type Handler, type RunContext } from "../../../executor/index.js";
import { type Ending, type Facts, Journal } from "../journal.js";
import { flowHandlers } from "./flow-handlers.js";
import { labelsOf } from "./labels.js";

export interface StreamExecutorSettings {
  admin: string;
  name: string;
  life: string;
  journals: string;
  dataDir: string;
  blockMs: number;
  apps: { app: string; token: string; capacity?: number }[];
}

const { admin, name, life, journals, dataDir, blockMs, apps }: StreamExecutorSettings = JSON.parse(
  process.argv[2] ?? "",
);
const journal = new Journal(journals, life);
const labels = labelsOf(name);
let blocks = false;

function note(run: RunContext, ending?: Ending, told?: Facts): void {
  const { runId, jobId, scheduledAt, attempt, shard, param } = run;
  const facts = shard.total > 1 ? { shards: shard.total } : told;
  journal.started(
    { runId, jobId, scheduledAt: scheduledAt.getTime(), attempt, shard: shard.index, param, facts },
    ending,
  );
}

function lasting(ms: number): Handler {
  return async (run) => {
    note(run);
    await sleep(ms, undefined, { signal: run.signal }).catch(() => {});
    journal.ended(run.runId, run.signal.aborted ? "aborted" : "succeeded");
  };
}

const handlers: Record<string, Handler> = {
  quick(run) {
    if (!blocks) return note(run, "succeeded");
    blocks = false;
    note(run);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, blockMs);
    journal.ended(run.runId, "succeeded");
  },
  /** Of three seconds' firings, one succeeds at the first attempt, one at the second and one at the third. */
  flaky(run) {
    const fails = run.attempt <= (run.scheduledAt.getUTCSeconds() + run.shard.index) % 3;
    note(run, fails ? "failed" : "succeeded");
    if (fails) throw new Error("failed on purpose");
  },
  brief: lasting(300),
  slow: lasting(1400),
  long: lasting(blockMs),
  ...flowHandlers(journal, note),
};

const executors = apps.map((app) => {
  const executor = createExecutor({ ...app, admin, name, labels, dataDir, handleSignals: false, gracePeriodMs: 5000 });
  for (const [handlerName, handler] of Object.entries(handlers)) executor.handle(handlerName, handler);
  return executor;
});
process.on("SIGUSR2", () => {
  blocks = true;
});
process.on("SIGTERM", () => void Promise.all(executors.map((executor) => executor.stop())).then(() => process.exit()));
await Promise.all(executors.map((executor) => executor.start()));
console.log("connected");
