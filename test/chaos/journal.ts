// What executors write down about their own handlers. Each line reaches the kernel before the handler goes on, so
// SIGKILL loses none.
import { openSync, readdirSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";

export type Ending = "succeeded" | "failed" | "aborted";

/** What only some handlers are told. None of it holds a space. */
export interface Facts {
  shards?: number;
  inputs?: Record<string, unknown>;
  workflowParam?: string;
  stage?: "split" | "map" | "reduce";
  item?: string;
  outputs?: unknown[];
}

export interface Start {
  runId: number;
  jobId: number;
  scheduledAt: number;
  /** 0 on an HTTP executor, which is not told. */
  attempt: number;
  shard: number;
  param: string;
  facts?: Facts;
  at: number;
  /** The process that wrote it. */
  life: string;
  endedAt?: number;
  ending?: Ending;
  /** An HTTP executor saw its callback accepted. */
  acknowledged?: boolean;
}

/** Milliseconds on the one clock that all processes share and no fault moves. */
export function machineTime(): number {
  return Math.floor(Number(process.hrtime.bigint() / 1000n) / 1000);
}

export class Journal {
  readonly #file: number;

  constructor(folder: string, life: string) {
    this.#file = openSync(join(folder, life), "a");
  }

  /** With `ending` for a handler that returns at once. */
  started(run: Omit<Start, "at" | "life">, ending: Ending | "" = ""): void {
    const { runId, jobId, scheduledAt, attempt, shard, param, facts } = run;
    const what = `${jobId} ${scheduledAt} ${attempt} ${shard} ${param} ${facts ? JSON.stringify(facts) : ""}`;
    writeSync(this.#file, `S ${runId} ${machineTime()} ${ending} ${what}\n`);
  }

  ended(runId: number, ending: Ending, outputs?: unknown[]): void {
    writeSync(this.#file, `E ${runId} ${machineTime()} ${ending} ${outputs ? JSON.stringify(outputs) : ""}\n`);
  }

  acknowledged(runIds: number[]): void {
    writeSync(this.#file, runIds.map((runId) => `A ${runId}\n`).join(""));
  }
}

export function readJournals(folder: string): Start[] {
  const starts: Start[] = [];
  for (const life of readdirSync(folder)) {
    const latest = new Map<number, Start>();
    for (const line of readFileSync(join(folder, life), "utf8").split("\n").slice(0, -1)) {
      const [kind, id, time, ending, ...rest] = line.split(" ");
      const [jobId, scheduledAt, attempt, shard, param = "", facts] = rest;
      const [runId, at] = [Number(id), Number(time)];
      if (kind === "S") {
        const run = { jobId: Number(jobId), scheduledAt: Number(scheduledAt), attempt: Number(attempt) };
        const start = {
          runId,
          ...run,
          shard: Number(shard),
          param,
          at,
          life,
          ...(facts && { facts: JSON.parse(facts) }),
        };
        latest.set(runId, start);
        starts.push(start);
      }
      const start = latest.get(runId) as Start;
      if (ending) Object.assign(start, { endedAt: at, ending });
      if (kind === "E" && rest[0]) start.facts = { ...start.facts, outputs: JSON.parse(rest[0]) };
      if (kind === "A") start.acknowledged = true;
    }
  }
  return starts;
}
