// How the list of a map-reduce flow comes in.
import type { AddItemsRequest } from "../../proto/gen/tickwheel/v1/flow.js";
import { Stage } from "../../proto/gen/tickwheel/v1/work.js";
import { MAX_ITEMS_PER_CALL, MAX_OUTPUT_BYTES } from "../../proto/text.js";
import type { KnownApp } from "../apps/app-directory.js";
import { inputErrors, inRange, malformed, verbatim } from "../base/input.js";
import type { Term } from "../cluster/term.js";
import type { LiveRun } from "../runs/live-run.js";
import { flowErrors } from "./errors.js";
import { type Flow, newTask } from "./flow.js";
import { MAX_ITEMS, MAX_LIST_BYTES } from "./limits.js";
import { jsonProblem } from "./outputs.js";

/** Each attempt of the first run writes its list over that of the attempt before. */
export async function addItems(term: Term, known: KnownApp, { runId, offset, items }: AddItemsRequest): Promise<void> {
  const app = term.owned(known);
  const run = term.runs.get(runId);
  const flow = run?.job.app === app && run.handedOver ? splitBy(term, run) : undefined;
  if (!flow) throw flowErrors.RUN_NOT_IN_STAGE({ id: runId, stage: Stage.SPLIT });
  const tooLong = (limit: number, unit: string): Error => inputErrors.FIELD_TOO_LONG({ field: "items", limit, unit });
  if (items.length > MAX_ITEMS_PER_CALL) throw tooLong(MAX_ITEMS_PER_CALL, "items");

  const { progress } = flow;
  const [listed, listedBytes] = progress.listed_by === runId ? [progress.listed, progress.listed_bytes] : [0, 0];
  inRange("offset", offset, 0, listed);
  let bytes = listedBytes;
  const added = items.slice(listed - offset).map((given, index) => {
    const field = `items.${listed + index}`;
    const item = verbatim(field, given, MAX_OUTPUT_BYTES);
    if (jsonProblem(item)) throw malformed(field, item, "JSON");
    bytes += Buffer.byteLength(item);
    return newTask(listed + index, item);
  });
  if (listed + added.length > MAX_ITEMS) throw tooLong(MAX_ITEMS, "items");
  if (bytes > MAX_LIST_BYTES) throw tooLong(MAX_LIST_BYTES, "bytes");
  Object.assign(progress, { listed_by: runId, listed: listed + added.length, listed_bytes: bytes });
  term.ledger.changes.flows.addItems(progress, added);
  await term.ledger.committed();
}

/** With the first run's success. Gives the reason if its list is not whole. */
export function closeList(term: Term, run: LiveRun, count: number | undefined): string | undefined {
  if (count === undefined)
    return "The handler gave no list of items: the job needs a handler that is made for map-reduce.";
  const progress = splitBy(term, run)?.progress;
  const listed = progress?.listed_by === run.id ? progress.listed : 0;
  if (count !== listed) return `The run's result says that it has ${count} items, but it added ${listed}.`;
  if (progress) progress.listed = listed;
  return undefined;
}

function splitBy({ flows }: Term, { firing: { task } }: LiveRun): Flow | undefined {
  return task?.stage === Stage.SPLIT ? flows.get(task.runId) : undefined;
}
