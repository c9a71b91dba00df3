import type { RunResult } from "../../proto/gen/tickwheel/v1/work.js";

const MAX_RESULTS = 2000;
/** Leaves room below 4 MiB for the result that crosses this line. */
const MAX_BYTES = 3 * 1024 * 1024;

/** Never less than the encoded size, and far cheaper to find. */
export function sizeOf(result: RunResult): number {
  return 128 + 3 * (result.message.length + result.logTail.length + (result.output?.length ?? 0));
}

/** The results from `start` on that fit in one message. */
export function batchFrom(results: RunResult[], start: number): RunResult[] {
  const last = Math.min(results.length, start + MAX_RESULTS);
  let end = start;
  for (let bytes = 0; end < last && bytes < MAX_BYTES; end++) bytes += sizeOf(results[end] as RunResult);
  return results.slice(start, end);
}
