import { installPostgres, openToServer } from "../../support/own-postgres.js";
import type { Disk } from "./disk.js";
import type { OwnDatabase } from "./mariadb.js";
import { Member } from "./member.js";
import type { WallClock } from "./wall-clock.js";

/** A server of the round's own, with the default durability, which the round may kill, freeze and fill. */
export async function startPostgres(disk: Disk, clock: WallClock): Promise<OwnDatabase> {
  const { url, spawn, ready } = await installPostgres({ folder: disk.folder });
  openToServer(clock.folder);
  const member = new Member("database", { spawn: () => spawn(clock.env), ready });
  await member.start();
  return { member, url };
}
