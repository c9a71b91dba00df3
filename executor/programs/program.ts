import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { errors } from "../errors.js";
import { onExit } from "../process-hooks.js";
import type { RunContext } from "../types.js";
import { atMost } from "../wait.js";
import { environmentFor } from "./environment.js";
import { ProcessTree } from "./process-tree.js";

/** From SIGTERM to SIGKILL. It is shorter than the wait for an aborted handler. */
const TERMINATE_MS = 500;
/** A background process that the program leaves behind may hold its output open for ever. */
const LAST_OUTPUT_MS = 250;

/** Runs a program without a shell. Its output is the run's log, exit code 0 succeeds, and an abort ends its whole tree. */
export async function runProgram(
  program: string,
  args: string[],
  context: RunContext,
  variables: NodeJS.ProcessEnv = {},
): Promise<void> {
  const { log, signal } = context;
  signal.throwIfAborted();
  if ([program, ...args].some((arg) => arg.includes("\0")))
    throw errors.PROGRAM_NOT_STARTED({ program, cause: "an argument cannot hold a NUL character" });
  const child = spawn(program, args, {
    env: { ...environmentFor(context), ...variables },
    stdio: ["ignore", "pipe", "pipe"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  await once(child, "spawn").catch(({ code = "" }: NodeJS.ErrnoException) => {
    throw code === "ENOENT"
      ? errors.PROGRAM_MISSING({ program })
      : errors.PROGRAM_NOT_STARTED({ program, cause: code });
  });
  const outputs = [child.stdout, child.stderr] as Socket[];
  for (const output of outputs) output.setEncoding("utf8").on("data", log.write);
  const exited = once(child, "exit");
  const closed = once(child, "close");
  const tree = new ProcessTree(child.pid as number);
  const forget = onExit(() => tree.signal("SIGKILL"));
  let killed: Promise<void> | undefined;
  const kill = (): void => {
    tree.signal("SIGTERM");
    killed = atMost(TERMINATE_MS, closed).then(() => {
      for (let round = 0; round < 3 && tree.signal("SIGKILL"); round++);
    });
  };
  signal.addEventListener("abort", kill);

  const [code, signalName] = await exited;
  await atMost(LAST_OUTPUT_MS, closed);
  await nextTurn();
  await killed;
  signal.removeEventListener("abort", kill);
  forget();
  for (const output of outputs) if (!output.destroyed) output.unref();
  if (code !== 0) throw errors.PROGRAM_FAILED({ program, end: signalName ?? `exit code ${code}` });
}
