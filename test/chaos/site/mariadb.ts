import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { askServer } from "../../support/databases.js";
import { Child, freePort, outcomeOf, temporaryFolder } from "../../support/processes.js";
import type { Disk } from "./disk.js";
import { Member } from "./member.js";
import type { WallClock } from "./wall-clock.js";

export const MARIADBD = ["/usr/sbin/mariadbd", "/usr/bin/mariadbd"].find(existsSync);

export interface OwnDatabase {
  member: Member;
  url: string;
}

/** A server of the round's own, with the default durability, which the round may kill, freeze and fill. */
export async function startMariadb(disk: Disk, clock: WallClock): Promise<OwnDatabase> {
  const port = await freePort();
  const common = ["--no-defaults", `--user=${userInfo().username}`, `--datadir=${join(disk.folder, "data")}`];
  // A server that starts deletes the temporary tables that it finds, also those of another server.
  common.push(`--tmpdir=${temporaryFolder()}`);
  const install = ["--auth-root-authentication-method=normal", "--skip-test-db"];
  const installed = await outcomeOf(new Child("mariadb-install-db", [...common, ...install]));
  if (installed.code !== 0) throw new Error(`mariadb-install-db failed:\n${installed.stderr}`);
  const listening = [`--socket=${join(disk.folder, "socket")}`, "--bind-address=127.0.0.1", `--port=${port}`];
  const member = new Member("database", {
    spawn: () =>
      new Child(MARIADBD ?? "mariadbd", [...common, ...listening, "--max-connections=500"], { env: clock.env }),
    ready: (child) => child.waitFor(/ready for connections/),
  });
  await member.start();
  const server = `mysql://root@127.0.0.1:${port}`;
  await askServer(server, "create database tickwheel");
  return { member, url: `${server}/tickwheel` };
}
