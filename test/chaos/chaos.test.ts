import { createRequire } from "node:module";
import { describe, expect, it } from "vitest";
import { available } from "../support/outside.js";
import { Child, outcomeOf } from "../support/processes.js";
import { FAULTS, type Fault } from "./faults.js";
import { mutantWithout } from "./mutant.js";
import { MARIADBD } from "./site/mariadb.js";

const MAIN = createRequire(import.meta.url).resolve("#built/test/chaos/main.js");
const LIMIT_MS = 420_000;

async function chaos(main: string, flags: string, seed = 1) {
  const { code, stdout, stderr } = await outcomeOf(
    new Child(process.execPath, [main, `--seed=${seed}`, ...flags.split(" ")]),
  );
  expect(stdout, stderr).not.toBe("");
  return { code, ...JSON.parse(stdout) };
}

/** Whether a fault meets the moment in which it does harm depends on timing, so a mutant gets up to three rounds. */
async function caught(main: string, flags: string, isHarm: (breach: string) => boolean) {
  for (const seed of [1, 2, 3]) {
    const { code, breaches } = await chaos(main, flags, seed);
    if (code === 1 && Object.keys(breaches).some(isHarm)) return true;
  }
  return false;
}

describe.skipIf(!available("mariadbd", MARIADBD))("npm run chaos", { timeout: LIMIT_MS }, () => {
  it("finds every promise kept in a short round", async () => {
    const short = Object.entries<Fault>(FAULTS).filter(([, { once, needs }]) => !once && needs !== "disks");
    const faults = short.map(([name]) => name);
    const report = await chaos(MAIN, `--minutes=0.5 --rate=100 --gap=1.5 --lease=20 --faults=${faults}`);
    expect(report.breaches).toEqual({});
    expect(report.code).toBe(0);
    expect(report.faults).toBeGreaterThan(10);
    expect(report.endings.SUCCEEDED).toBeGreaterThan(2000);
  });

  it.concurrent("fails without the epoch check", async () => {
    const flags = "--minutes=0.3 --rate=30 --gap=12 --lease=5 --faults=admin-frozen-then-reading-slowly";
    const isHarm = (breach: string) => breach !== "crash or wrong answer";
    expect(await caught(mutantWithout("the epoch check"), flags, isHarm)).toBe(true);
  });

  it.concurrent("fails without the executor's memory of run ids", async () => {
    const flags = "--minutes=0.1 --rate=30 --gap=1 --lease=5 --faults=stream-cut";
    const isHarm = (breach: string) => breach === "started twice";
    expect(await caught(mutantWithout("the executor's memory of run ids"), flags, isHarm)).toBe(true);
  });
});
