import { execFileSync } from "node:child_process";
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { childrenOf, statOf } from "./process-family.js";
import { Child, type Environment, freePort, outcomeOf, temporaryFolder } from "./processes.js";

const INSTALLED = "/usr/lib/postgresql";
/** The folder of Debian's newest server. */
export const POSTGRES_BIN = (existsSync(INSTALLED) ? readdirSync(INSTALLED) : [])
  .sort((a, b) => Number(b) - Number(a))
  .map((version) => join(INSTALLED, version, "bin"))
  .find((folder) => existsSync(join(folder, "postgres")));

/** The server refuses to run as root. */
function serverUser(): number | undefined {
  return process.getuid?.() === 0 ? Number(execFileSync("id", ["-u", "postgres"], { encoding: "utf8" })) : undefined;
}

/** Lets the server's user through a `temporaryFolder`. */
export function openToServer(folder: string): void {
  for (const each of [folder, dirname(folder)]) chmodSync(each, 0o711);
}

class PostgresProcess extends Child {
  /** Each connection has a process of its own, which would go on without its parent. */
  override signal(signal: NodeJS.Signals): void {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    // Stopped first, so that it starts no more.
    super.signal(signal === "SIGKILL" ? "SIGSTOP" : signal);
    // A stop takes effect a moment later, and a child that is born meanwhile would keep the next server from starting.
    if (signal === "SIGKILL") while (!["T", "Z", undefined].includes(statOf(this.process.pid)[0]));
    for (const pid of childrenOf(this.process.pid)) {
      try {
        process.kill(pid, signal);
      } catch {
        // Its connection has just ended.
      }
    }
    if (signal === "SIGKILL") super.signal(signal);
  }
}

export interface OwnPostgres {
  /** Of the database "postgres", whose user of that name needs no password. */
  url: string;
  /** Replaces the data by a copy of that server's, which this one then follows as its standby. */
  follow(primary: string): Promise<void>;
  spawn(env?: Environment): Child;
  ready(child: Child): Promise<unknown>;
}

export interface PostgresOptions {
  folder?: string;
  /** As `name=value`. */
  settings?: string[];
  /** Files to copy into the data folder, by their name there. */
  files?: Record<string, string>;
}

/** Makes the data of a server, which can then be started any number of times. */
export async function installPostgres(options: PostgresOptions = {}): Promise<OwnPostgres> {
  const { folder = temporaryFolder(), settings = [], files = {} } = options;
  const [data, port, uid] = [join(folder, "data"), await freePort(), serverUser()];
  const handOver = (path: string): void => chownSync(path, uid ?? -1, -1);
  openToServer(folder);
  mkdirSync(data, 0o700);
  handOver(data);
  const flags = ["--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C"];
  const installed = await outcomeOf(new Child(`${POSTGRES_BIN}/initdb`, [...flags, data], { uid, cwd: "/" }));
  if (installed.code !== 0) throw new Error(`initdb failed:\n${installed.stderr}`);
  for (const [name, source] of Object.entries(files)) {
    writeFileSync(join(data, name), readFileSync(source), { mode: 0o600 });
    handOver(join(data, name));
  }
  // A server that is killed then leaves nothing in /dev/shm.
  const all = ["dynamic_shared_memory_type=mmap", ...settings].map((setting) => `--${setting}`);
  const args = ["-D", data, "-h", "127.0.0.1", "-p", `${port}`, "-k", "", ...all];
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    async follow(primary) {
      for (const entry of readdirSync(data)) rmSync(join(data, entry), { recursive: true });
      const flags = [
        `--dbname=${primary}`,
        `--pgdata=${data}`,
        "--write-recovery-conf",
        "--checkpoint=fast",
        "--no-sync",
      ];
      const copied = await outcomeOf(new Child(`${POSTGRES_BIN}/pg_basebackup`, flags, { uid, cwd: "/" }));
      if (copied.code !== 0) throw new Error(`pg_basebackup failed:\n${copied.stderr}`);
    },
    spawn: (env) => new PostgresProcess(`${POSTGRES_BIN}/postgres`, args, { uid, env, cwd: "/" }),
    ready: (child) => child.waitFor(/ready to accept (read-only )?connections/),
  };
}

/** A server for a test that needs its own settings. Gives its URL. */
export async function startPostgres(options: PostgresOptions): Promise<string> {
  const { url, spawn, ready } = await installPostgres(options);
  await ready(spawn());
  return url;
}
