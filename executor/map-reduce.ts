import { TaskState } from "../proto/gen/tickwheel/v1/flow.js";
import { Stage } from "../proto/gen/tickwheel/v1/work.js";
import { MAX_ITEMS_PER_CALL } from "../proto/text.js";
import { errors } from "./errors.js";
import { boundedJson } from "./runs/json.js";
import type { Handler, ItemResult, MapReduceCalls, MapReduceStages } from "./types.js";

/** At three bytes a character, well under the 4 MiB that gRPC takes. */
const CHARACTERS_PER_CALL = 1_000_000;

/** Makes the handler of a map-reduce job. Its stages may each run on another executor, so they share no memory. */
export function mapReduce<Item, Output>(stages: MapReduceStages<Item, Output>): Handler {
  for (const name of ["split", "map"] as const) {
    if (typeof stages?.[name] !== "function")
      throw errors.EXECUTOR_OPTION_INVALID({ field: `mapReduce stage "${name}"`, expected: "a function" });
  }
  return async (context) => {
    const { part } = context;
    if (!part) throw errors.JOB_NOT_MAP_REDUCE();
    if (part.stage === Stage.SPLIT) return `${await sendItems(await stages.split(context), part)} items`;
    const output =
      part.stage === Stage.MAP
        ? await stages.map(JSON.parse(part.item), Object.assign(context, { index: part.index, total: part.total }))
        : await stages.reduce?.({ [Symbol.asyncIterator]: () => readResults(part) }, context);
    if (output !== undefined) context.setOutput(output);
    return undefined;
  };
}

/** Gives how many there were. */
export async function sendItems(
  items: Iterable<unknown> | AsyncIterable<unknown>,
  calls: MapReduceCalls,
): Promise<number> {
  if (typeof items !== "object" || !items || !(Symbol.iterator in items || Symbol.asyncIterator in items))
    throw errors.SPLIT_NOT_A_LIST();
  let [sent, characters] = [0, 0];
  let batch: string[] = [];
  for await (const item of items) {
    const json = boundedJson(`Item ${sent + batch.length}`, item);
    characters += json.length;
    if (batch.push(json) < MAX_ITEMS_PER_CALL && characters < CHARACTERS_PER_CALL) continue;
    await calls.addItems(sent, batch);
    [sent, characters, batch] = [sent + batch.length, 0, []];
  }
  // Also with none left, since an empty list is a list too.
  await calls.addItems(sent, batch);
  return sent + batch.length;
}

async function* readResults<Item, Output>(calls: MapReduceCalls): AsyncGenerator<ItemResult<Item, Output>> {
  for await (const tasks of readPages(calls)) {
    for (const { index, state, item, output, message } of tasks) {
      const about = { index, item: JSON.parse(item) };
      if (state === TaskState.SUCCEEDED)
        yield { ...about, succeeded: true, output: output ? JSON.parse(output) : undefined };
      else yield { ...about, succeeded: false, message };
    }
  }
}

type Page = Awaited<ReturnType<MapReduceCalls["readOutputs"]>>;

export async function* readPages(calls: MapReduceCalls): AsyncIterable<Page["tasks"]> {
  let pageToken = "";
  do {
    const page = await calls.readOutputs(pageToken);
    yield page.tasks;
    pageToken = page.nextPageToken;
  } while (pageToken);
}
