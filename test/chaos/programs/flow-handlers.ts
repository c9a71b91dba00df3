// Every output is the id of the run that gave it, so that the checker can tell whose output a later run got.
import { setTimeout as sleep } from "node:timers/promises";
import { type Handler, mapReduce, type RunContext } from "../../../executor/index.js";
import { TASKS } from "../flows/tasks.js";
import type { Facts, Journal } from "../journal.js";

type Note = (run: RunContext, ending: undefined, facts: Facts) => void;

export function flowHandlers(journal: Journal, note: Note): Record<string, Handler> {
  const outputsRead = new Map<number, unknown[]>();
  const journalled =
    (handler: Handler): Handler =>
    async (run) => {
      note(run, undefined, factsOf(run));
      try {
        await handler(run);
        journal.ended(run.runId, "succeeded", outputsRead.get(run.runId));
      } catch (error) {
        journal.ended(run.runId, run.signal.aborted ? "aborted" : "failed");
        throw error;
      } finally {
        outputsRead.delete(run.runId);
      }
    };
  const batch = mapReduce<string, number>({
    split: ({ runId }) => Array.from({ length: TASKS }, (_, index) => `${runId}:${index}`),
    map: (_item, run) => work(run, 30, 0.15),
    async reduce(results, { runId }) {
      const outputs = [];
      for await (const { output } of results) outputs.push(output);
      outputsRead.set(runId, outputs);
    },
  });
  const step = (ms: number, failing: number): Handler =>
    journalled(async (run) => run.setOutput(await work(run, ms, failing)));
  return { step: step(0, 0), "risky-step": step(0, 0.4), "slow-step": step(200, 0.03), batch: journalled(batch) };
}

/** `failing` is the share of runs that fail. */
async function work({ runId, signal }: RunContext, ms: number, failing: number): Promise<number> {
  if (ms) await sleep(ms, undefined, { signal });
  if (Math.random() < failing) throw new Error("failed on purpose");
  return runId;
}

function factsOf({ inputs, workflowParam, part }: RunContext): Facts {
  if (!part) return { inputs, workflowParam };
  const stage = part.stage.replace("STAGE_", "").toLowerCase() as Facts["stage"];
  return { stage, item: stage === "map" ? JSON.parse(part.item) : undefined };
}
