import type { Command } from "commander";
import { ExecutorKind, ExecutorState } from "../../proto/gen/tickwheel/v1/executor.js";
import { findJobId, JOB_HELP } from "../jobs/reference.js";
import { printableLine } from "../printable.js";
import { remote } from "../remote.js";
import { table } from "../table.js";
import { formatTime } from "../times.js";
import { enumWord } from "../values.js";

export function defineExecutors(command: Command): void {
  command.description("List an app's executors, in routing order.").argument("<app>");
  remote<object, [string]>(command, async ({ client, show }, app) => {
    const response = await client.executor.listExecutors({ app });
    const executors = table(
      response.executors,
      {
        NAME: (each) => each.name,
        KIND: (each) => enumWord(ExecutorKind, each.kind),
        STATE: (each) => enumWord(ExecutorState, each.state),
        "OPEN RUNS": (each) => each.openRuns + (each.capacity ? `/${each.capacity}` : ""),
        "LAST BEAT": (each) => formatTime(each.lastBeatAt),
        VERSION: (each) => each.version,
        LABELS: (each) => each.labels.join(", "),
        HANDLERS: (each) => [...(each.acceptsScripts ? ["(scripts)"] : []), ...each.handlers].join(", "),
      },
      "No executor of this app is connected.",
    );
    show(response, executors);
  });
}

export function defineBeat(command: Command): void {
  command
    .description("Ask whether an executor answers.")
    .argument("<app>")
    .argument("<executor>", "its name or instance id")
    .option("--job <job>", `ask instead whether it is running anything of this job: ${JOB_HELP}`);
  remote<{ job?: string }, [string, string]>(command, async ({ client, options, show }, app, executor) => {
    if (options.job === undefined) {
      const response = await client.executor.beat({ app, executor });
      return show(response, `${printableLine(executor)} answered in ${response.roundTripMs.toFixed(1)} ms.`);
    }
    const jobId = await findJobId(client, options.job, app);
    const response = await client.executor.idleBeat({ jobId, executor });
    show(response, `${printableLine(executor)} is ${response.idle ? "not " : ""}running job ${jobId}.`);
  });
}
