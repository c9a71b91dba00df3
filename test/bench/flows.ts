import { SECOND } from "../../proto/time.js";
import { backfill, chain, fan, many, mapReduce, type Round } from "./flow-rounds.js";
import { AWAY, HOME, startFlowSite } from "./flow-site.js";
import { quantile, report, usageOf } from "./measure.js";
import type { Site } from "./site.js";

export const FLOW_KINDS = ["chain", "fan", "many", "map-reduce", "backfill"];

export interface FlowOptions {
  only: string[];
  steps: number;
  width: number;
  repeats: number;
  workflows: number;
  items: number[];
  times: number[];
  concurrency: number;
  profile?: string;
}

/** Times flows of instant handlers on real processes. False if a run is missing or repeated, or an output is wrong. */
export async function benchFlows(site: Site, options: FlowOptions): Promise<boolean> {
  const { only, steps, width, repeats, workflows, concurrency } = options;
  // SQLite serves one admin.
  const twoAdmins = Boolean(site.url) && only.includes("chain");
  const { client, admins, tally } = await startFlowSite(site, twoAdmins, options.profile);
  const rows: Record<string, string> = {};
  let held = true;
  const measure = async (kind: string, label: string, play: () => Promise<Round>, rounds = 1): Promise<void> => {
    if (!only.includes(kind)) return;
    const times: number[] = [];
    const faults: string[] = [];
    let due = 0;
    while (times.length < rounds) {
      const { ms, runs, right } = await play();
      const { started, repeated } = await tally();
      if (started !== runs || repeated) faults.push(`${started} of ${runs} started, ${repeated} repeated`);
      if (!right) faults.push("a failure or a wrong output");
      times.push(ms);
      due = runs;
    }
    const median = quantile(times, 0.5);
    const perSecond = (count: number): number => Math.round((count * SECOND) / median);
    rows[label] = [
      `${median} ms${rounds > 1 ? ` (median of ${rounds}, max ${quantile(times, 1)})` : ""}`,
      `${perSecond(due)} runs a second`,
      ...(kind === "many" ? [`${perSecond(workflows)} workflows a second`] : []),
      ...faults,
    ].join(", ");
    held &&= !faults.length;
  };

  await measure("chain", `chain of ${steps}, one admin`, () => chain(client, steps, [HOME]), repeats);
  if (twoAdmins)
    await measure("chain", `chain of ${steps}, two admins in turn`, () => chain(client, steps, [HOME, AWAY]), repeats);
  await measure("fan", `fan-out to ${width} and join`, () => fan(client, width), repeats);
  await measure("many", `${workflows} workflows of 4 steps`, () => many(client, workflows));
  for (const items of options.items)
    await measure("map-reduce", `map-reduce of ${items}`, () => mapReduce(client, items, concurrency));
  for (const times of options.times)
    await measure("backfill", `backfill of ${times}`, () => backfill(client, times, concurrency));
  report({ ...rows, "admin's peak memory, MB": usageOf(admins[0]?.process.pid).peakRssMb });
  await Promise.all(admins.map((admin) => admin.stop()));
  return held;
}
