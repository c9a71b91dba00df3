import { once } from "node:events";
import { type Command, Option } from "commander";
import {
  commandHandler,
  createExecutor,
  difyHandler,
  type Handler,
  httpHandler,
  ollamaHandler,
  openClawHandler,
} from "../../executor/index.js";
import { findModules } from "../../executor/modules/find.js";
import { MAX_HELD_RUNS } from "../../executor/settings.js";
import { addConnectionOptions, type ConnectionOptions, destinationOf } from "../connection.js";
import { parseDuration } from "../durations.js";
import { usageError } from "../errors.js";
import { reportFailure } from "../failure.js";
import { examples } from "../help.js";
import { startTelemetry } from "../telemetry.js";
import { listOf, wholeNumber } from "../values.js";

interface Options extends ConnectionOptions {
  app?: string;
  name?: string;
  label?: string[];
  capacity?: number;
  dataDir?: string;
  gracePeriod?: number;
  logRetentionDays?: number;
  isolate?: boolean;
  maxThreads?: number;
  scripts?: boolean;
  command?: boolean;
  http?: string[];
  ollama?: string;
  ollamaModel?: string;
  dify?: string;
  openclaw?: string;
}

export function define(command: Command): void {
  command
    .description("Run an executor for an app. It takes one of the app's tokens from TICKWHEEL_TOKEN.")
    .argument("[modules...]", "handler modules: a file, name=file, or a folder of files")
    .addOption(new Option("--app <name>", "the app that it works for").env("TICKWHEEL_APP"))
    .option("--name <name>", "its name, the same across restarts (default: the host's)")
    .addOption(
      new Option("--label <labels>", "what jobs may require of it, such as zone=a")
        .argParser(listOf())
        .env("TICKWHEEL_LABELS"),
    )
    .option("--capacity <runs>", "how many runs it takes at once", wholeNumber(1, MAX_HELD_RUNS))
    .option("--data-dir <folder>", "for waiting results and long logs (default: in ~/.local/state/tickwheel)")
    .option("--grace-period <duration>", "how long runs may go on after SIGTERM (default: 20s)", parseDuration)
    .option("--log-retention-days <days>", "how long log files are kept (default: 30)", wholeNumber(1))
    .optionsGroup("What it runs:")
    .option("--isolate", "run the modules in worker threads, which a timeout or kill stops even in an endless loop")
    .option("--max-threads <count>", "threads for each isolated module (default: 16)", wholeNumber(1))
    .option("--scripts", "run the scripts that the admin sends")
    .option("--command", 'add the handler "command", which runs its parameter as a command')
    .option("--http <hosts>", 'add the handler "http", which may call these hosts', listOf())
    .option("--ollama <url>", 'add the handler "ollama" for this server')
    .option("--ollama-model <model>", "the model for jobs that name none")
    .option("--dify <url>", 'add the handler "dify" for this API, with TICKWHEEL_DIFY_API_KEY')
    .option("--openclaw <url>", 'add the handler "openclaw" for this gateway, with TICKWHEEL_OPENCLAW_TOKEN');
  addConnectionOptions(command).action(run);
  examples(
    command,
    "executor --app billing --scripts",
    "executor --app billing --isolate ./handlers",
    "executor --app billing invoices=./send.mjs --http api.example.com,*.internal.example.com:8443",
  );
}

async function run(paths: string[], options: Options): Promise<void> {
  const modules = paths.flatMap(findModules);
  const builtIn = builtInHandlers(options);
  if (modules.length === 0 && builtIn.length === 0 && !options.scripts)
    throw usageError("This executor would have nothing to run: give it modules, --scripts or a built-in handler.");
  const { app, name, capacity, dataDir, logRetentionDays, scripts, gracePeriod: gracePeriodMs } = options;
  const { addresses: admin, tls } = destinationOf(options);
  const executor = createExecutor({
    admin,
    tls,
    app,
    name,
    labels: options.label,
    capacity,
    dataDir,
    logRetentionDays,
    scripts,
    gracePeriodMs,
  });
  for (const { name, file } of modules)
    executor.handleModule(name, file, { isolated: options.isolate, maxThreads: options.maxThreads });
  for (const [names, handler] of builtIn) for (const name of names) executor.handle(name, handler);
  const telemetry = await startTelemetry("tickwheel-executor", (message) => console.error("%s", message));
  // The process ends here even if a module has left a timer or a socket open.
  await Promise.all([executor.start(), once(executor, "stopped")])
    .finally(() => telemetry?.stop())
    .then(
      () => process.exit(),
      (error: unknown) => process.exit(reportFailure(error)),
    );
}

/** Each also goes by its name among XXL-JOB's samples, so that imported jobs find it. */
function builtInHandlers({ command, http, ollama, ollamaModel, dify, openclaw }: Options): [string[], Handler][] {
  const { TICKWHEEL_DIFY_API_KEY: apiKey, TICKWHEEL_OPENCLAW_TOKEN: token } = process.env;
  if (http?.length === 0) throw usageError("--http needs at least one host that jobs may call.");
  const handlers: [string[], Handler][] = [];
  if (command) handlers.push([["command", "commandJobHandler"], commandHandler()]);
  if (http) handlers.push([["http", "httpJobHandler"], httpHandler({ allowedHosts: http })]);
  if (ollama) handlers.push([["ollama", "ollamaJobHandler"], ollamaHandler({ url: ollama, model: ollamaModel })]);
  if (dify) handlers.push([["dify", "difyWorkflowJobHandler"], difyHandler({ url: dify, apiKey })]);
  if (openclaw) handlers.push([["openclaw", "openClawJobHandler"], openClawHandler({ url: openclaw, token })]);
  return handlers;
}
