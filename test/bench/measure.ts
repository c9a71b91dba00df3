import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { childrenOf, statOf } from "../support/process-family.js";

export interface Usage {
  cpuMs: number;
  rssMb: number;
  peakRssMb: number;
}

/** From Linux's /proc; NaN elsewhere, and for a process that is not on this machine. */
export function usageOf(pid: number | undefined): Usage {
  try {
    // With its children, living or ended, since PostgreSQL has one for each connection.
    const ticks = [pid, ...childrenOf(pid)].flatMap((each) => statOf(each).slice(11, 15));
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const megabytes = (name: string): number =>
      Math.round(Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)?.[1]) / 1024);
    return {
      cpuMs: ticks.reduce((sum, each) => sum + Number(each), 0) * 10,
      rssMb: megabytes("VmRSS"),
      peakRssMb: megabytes("VmHWM"),
    };
  } catch {
    return { cpuMs: Number.NaN, rssMb: Number.NaN, peakRssMb: Number.NaN };
  }
}

export function totalUsageOf(pids: (number | undefined)[]): Usage {
  return pids.map(usageOf).reduce((sum, each) => ({
    cpuMs: sum.cpuMs + each.cpuMs,
    rssMb: sum.rssMb + each.rssMb,
    peakRssMb: sum.peakRssMb + each.peakRssMb,
  }));
}

/** `counts[n]` is how often the value n was seen. */
export function quantileOfCounts(counts: number[], share: number): number {
  let left = Math.ceil(share * counts.reduce((sum, count) => sum + count, 0));
  return counts.findIndex((count) => {
    left -= count;
    return left <= 0;
  });
}

export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return Math.round((sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN) * 10) / 10;
}

/** Calls `work` for 0 to `count - 1` from `callers` at once, and gives the calls a second. */
export async function callsPerSecond(
  count: number,
  callers: number,
  work: (index: number) => Promise<unknown>,
): Promise<number> {
  const startedAt = performance.now();
  let next = 0;
  await Promise.all(
    Array.from({ length: callers }, async () => {
      while (next < count) await work(next++);
    }),
  );
  return Math.round(count / ((performance.now() - startedAt) / 1000));
}

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Milliseconds since 1970, with their fraction. */
export function preciseNow(): number {
  return performance.timeOrigin + performance.now();
}

export function report(rows: Record<string, unknown>): void {
  const width = Math.max(...Object.keys(rows).map((name) => name.length));
  for (const [name, value] of Object.entries(rows)) console.log(`${name.padEnd(width)}  ${value}`);
}

export function builtFile(name: string): string {
  return createRequire(import.meta.url).resolve(`#built/test/bench/${name}`);
}

/** The environment in which a process writes `PATH.NAME.cpuprofile`. */
export function profiled(path: string | undefined, name: string): Record<string, string> {
  return path ? { NODE_OPTIONS: `--import ${builtFile("profiler.js")}`, PROFILE_TO: `${path}.${name}` } : {};
}
