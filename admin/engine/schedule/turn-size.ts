import { RUNS_PER_COMMIT } from "./starts-first.js";

const [LEAST, FOR_EACH_EXECUTOR, MOST] = [250, 10, 10 * RUNS_PER_COMMIT];

/**
 * How many times are planned in a row, given a fair share of the commit and the executors that are kept waiting. Late
 * runs go out as they are planned. In smaller turns each would need a message of its own, at several times the cost.
 */
export function sizeOfTurn(share: number, waitingExecutors: number): number {
  return Math.max(share, LEAST, Math.min(MOST, FOR_EACH_EXECUTOR * waitingExecutors));
}
