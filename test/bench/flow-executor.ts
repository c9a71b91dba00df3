// SDK executors for flows, which count their own starts. It takes a list of ExecutorOptions, and at each SIGUSR2 prints
// a FlowTally and starts to count anew.
import { pino } from "pino";
import { createExecutor, type ExecutorOptions, mapReduce, type RunContext } from "../../executor/index.js";

export interface FlowTally {
  started: number;
  repeated: number;
}

const executors: ExecutorOptions[] = JSON.parse(await new Response(process.stdin as never).text());
const seen = new Set<string>();
let [repeated, tallies] = [0, 0];

function count({ param, workflowParam, scheduledAt }: RunContext, task: string | number = ""): void {
  const work = `${param} ${workflowParam} ${scheduledAt.getTime()} ${task}`;
  if (seen.has(work)) repeated++;
  seen.add(work);
}

/** Its output is one more than the sum of its parents'. */
function step(run: RunContext): void {
  count(run);
  run.setOutput(Object.values(run.inputs).reduce((sum: number, input) => sum + Number(input), 1));
}

/** Adds the numbers from 1 to its parameter. */
const sum = mapReduce<number, number>({
  *split(run) {
    count(run, "split");
    for (let n = 1; n <= Number(run.param); n++) yield n;
  },
  map(n, run) {
    count(run, n);
    return n;
  },
  async reduce(results, run) {
    count(run, "reduce");
    let total = 0;
    for await (const { output = 0 } of results) total += output;
    return total;
  },
});

await Promise.all(
  executors.map((options) =>
    createExecutor({ ...options, handleSignals: false, logger: pino({ level: "error" }) })
      .handle("step", step)
      .handle("sum", sum)
      .handle("time", (run) => count(run))
      .start(),
  ),
);
process.on("SIGUSR2", () => {
  console.log(`tally ${++tallies} ${JSON.stringify({ started: seen.size, repeated } satisfies FlowTally)}`);
  seen.clear();
  repeated = 0;
});
process.on("SIGTERM", () => process.exit());
console.log("connected");
