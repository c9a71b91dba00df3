// Flows that work through a list: map-reduce and backfill.
import { groupBy } from "../../../admin/base/group-by.js";
import { RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../../proto/time.js";
import { TASKS } from "../flows/tasks.js";
import type { Start } from "../journal.js";
import type { Breach, Report } from "./evidence.js";
import { checkConcurrency, checkEnding, checkOnce, endedBefore, type FlowCase, type Try } from "./tasks.js";

/** An item is "<the run that listed it>:<its place>", and its output is its run's id. */
export function checkMapReduce(flow: FlowCase, report: Report): void {
  const { job, last } = flow;
  const byFiring = [...groupBy(flow.tries, ({ run }) => run.firingId).values()];
  // Only an executor tells which task a firing is for.
  const tasks = groupBy(byFiring, (tries) => {
    const facts = tries.find(({ start }) => start)?.start?.facts;
    return facts?.item ?? facts?.stage;
  });
  const triesOf = (task: string | undefined): Try[] => tasks.get(task)?.flat() ?? [];
  const split = checkOnce(triesOf("split"), report);
  const items = split ? Array.from({ length: TASKS }, (_, index) => `${split.run.id}:${index}`) : [];
  const foreign = [...tasks.keys()].find((task) => task && !["split", "reduce", ...items].includes(task));
  if (foreign) report("map-reduce", "an item that is not on the list", triesOf(foreign));
  const mapped = items.map((item) => checkOnce(triesOf(item), report));
  checkAllRan(flow, items.map(triesOf), triesOf(undefined), "map-reduce", report);
  checkConcurrency(items.flatMap(triesOf), job.spec.mapReduce?.concurrency ?? 0, "map-reduce", report);

  for (const { start } of triesOf("reduce")) {
    if (!start) continue;
    const complete = split && mapped.every((each) => each && endedBefore(each, start));
    const { outputs } = start.facts ?? {};
    if (!complete || (outputs && `${outputs}` !== `${mapped.map((each) => each?.run.id)}`))
      report("map-reduce", "the last run did not get every output, in order", { start, mapped });
  }
  const reduced = checkOnce(triesOf("reduce"), report);
  const owed = split && mapped.every(Boolean) && last.state === RunState.FAILED;
  if (owed && !triesOf("reduce").length && !triesOf(undefined).length) report("map-reduce", "no last run", last);
  checkEnding(flow, Boolean(reduced), "map-reduce", report);
}

export function checkBackfill(flow: FlowCase, report: Report): void {
  const { since = 0, concurrency = 0 } = flow.told?.backfill ?? {};
  const byTime = groupBy(flow.tries, ({ start }) => start?.scheduledAt);
  const times = Array.from({ length: TASKS }, (_, index) => since + index * SECOND);
  const isStray = ({ scheduledAt, param }: Start): boolean =>
    !times.includes(scheduledAt) || param !== flow.told?.param;
  const stray = flow.tries.find(({ start }) => start && isStray(start));
  if (stray) report("backfill", "a time or a parameter that was not asked for", stray);
  const tasks = times.map((time) => byTime.get(time) ?? []);
  const good = tasks.map((tries) => checkOnce(tries, report)).every(Boolean);
  checkAllRan(flow, tasks, byTime.get(undefined) ?? [], "backfill", report);
  checkConcurrency(flow.tries, concurrency, "backfill", report);
  checkEnding(flow, good, "backfill", report);
}

/** A failure holds back no other task. Each run that never started may stand for one. */
function checkAllRan({ last }: FlowCase, tasks: Try[][], unstarted: Try[], breach: Breach, report: Report): void {
  const left = tasks.filter((tries) => !tries.length).length;
  if (last.state !== RunState.CANCELLED && left > unstarted.length) report(breach, `${left} never ran`, last);
}
