import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { Child, freePort, ROOT, temporaryFolder } from "../support/processes.js";

/** Where .ci/setup.d/30-xxl-job-executors.sh has put the libraries. */
export const INSTALLED = process.env.TICKWHEEL_TEST_XXL_JOB_EXECUTORS ?? "";
export const REAL_EXECUTORS = ["java-2.2.0", "java-2.4.1", "java-3.3.2", "pyxxl", "go"];

const HOSTS = join(ROOT, "test/xxl-job/hosts");
const QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"];

async function commandFor(kind: string, folder: string, tally: boolean): Promise<[string, ...string[]]> {
  if (kind === "go") return [join(INSTALLED, "go-host")];
  if (kind === "pyxxl") return [join(INSTALLED, "pyxxl/bin/python"), join(HOSTS, "host.py")];
  const classPath = ["-cp", `${folder}:${join(INSTALLED, kind)}/*`];
  const sources = ["Host.java", `${tally ? "tally" : kind === "java-2.2.0" ? "oldest" : "current"}/Act.java`];
  const options = [...QUICK_JVM.map((flag) => `-J${flag}`), "-proc:none", ...classPath, "-d", folder];
  await promisify(execFile)("javac", [...options, ...sources], { cwd: join(HOSTS, "java") });
  const loopback = ["-Djava.net.preferIPv4Stack=true", "--add-opens=java.base/java.net=ALL-UNNAMED"];
  return ["java", ...(tally ? [] : QUICK_JVM), ...loopback, ...classPath, "Host"];
}

export interface RealExecutor {
  child: Child;
  port: number;
}

/**
 * It has one handler, `act`, which logs its parameter and then fails on "fail", waits on "wait", or names its shard. With
 * a `journal`, that of pyxxl and of the newest Java executor is the benchmark's tally.
 */
export async function startRealExecutor(
  kind: string,
  adminUrl: string,
  app: string,
  token: string,
  journal?: string,
): Promise<RealExecutor> {
  const cwd = temporaryFolder();
  const [program, ...args] = await commandFor(kind, cwd, Boolean(journal));
  // None of them can be told to take any free port.
  const port = await freePort();
  return {
    child: new Child(program, [...args, adminUrl, app, token, String(port)], { cwd, env: { TRIAL_JOURNAL: journal } }),
    port,
  };
}
