import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Environment, temporaryFolder } from "../../support/processes.js";

export const LIBFAKETIME = (existsSync("/usr/lib") ? readdirSync("/usr/lib") : [])
  .map((folder) => `/usr/lib/${folder}/faketime/libfaketimeMT.so.1`)
  .find(existsSync);

/** The wall clock of the processes that are given `env`. They see a step within a second. */
export class WallClock {
  seconds = 0;
  readonly env: Environment;
  readonly folder = temporaryFolder();
  readonly #file = join(this.folder, "offset");

  constructor(settable: boolean) {
    this.set(0);
    const faked = { LD_PRELOAD: LIBFAKETIME, FAKETIME_TIMESTAMP_FILE: this.#file, FAKETIME_CACHE_DURATION: "1" };
    this.env = settable ? { ...faked, FAKETIME_DONT_FAKE_MONOTONIC: "1", FAKETIME_FORCE_MONOTONIC_FIX: "0" } : {};
  }

  /** How far it is ahead of the true time. */
  set(seconds: number): void {
    this.seconds = seconds;
    writeFileSync(`${this.#file}.new`, `${seconds < 0 ? "" : "+"}${seconds}\n`);
    renameSync(`${this.#file}.new`, this.#file);
  }
}
