import { Condition } from "../../../proto/gen/tickwheel/v1/job.js";
import { RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import type { PlannedStep } from "../flows/workload.js";
import type { Start } from "../journal.js";
import type { Report } from "./evidence.js";
import { checkEdits } from "./schedule.js";
import { checkEnding, checkOnce, endedBefore, type FlowCase, succeeded, type Try } from "./tasks.js";

/** A step waits for its parents, gets their outputs, and runs once if its edges are met, under the firing's graph. */
export function checkWorkflow(flow: FlowCase, report: Report): void {
  const { job, last, told } = flow;
  const steps = job.steps as PlannedStep[];
  const triesOf = new Map(steps.map(({ name, job }) => [name, flow.tries.filter(({ run }) => run.jobId === job.id)]));
  /** Whether it succeeded in the end. A step that was skipped is not here. */
  const endings = new Map<string, boolean>();
  for (const step of steps) {
    const tries = triesOf.get(step.name) ?? [];
    const success = checkOnce(tries, report);
    for (const { start } of tries) if (start) checkParents(step, start, triesOf, report);
    const met = Object.entries(step.after).every(([parent, on]) => meets(endings.get(parent), on));
    if (met || success) endings.set(step.name, Boolean(success));
    if (met && !tries.length && last.state !== RunState.CANCELLED) report("workflow", `${step.name} never ran`, last);
  }
  const handled = (failed: string): boolean =>
    steps.some(({ name, after }) => after[failed] === Condition.FAILURE && endings.get(name));
  const good = [...endings].every(([name, success]) => success || handled(name));
  checkEnding(flow, good, "workflow", report);

  const starts = flow.tries.flatMap(({ start }) => start ?? []);
  if (new Set(starts.map(({ param }) => param)).size > 1) report("workflow", "an edit changed it under way", starts);
  checkEdits(job, starts, report);
  const param = told?.param ?? job.spec.param;
  const stray = starts.find(({ scheduledAt, facts }) => scheduledAt !== last.dueAt || facts?.workflowParam !== param);
  if (stray) report("workflow", "a step was told another time or parameter", { stray, last });
}

function meets(success: boolean | undefined, on: Condition): boolean {
  return success !== undefined && (on === Condition.EITHER || success === (on === Condition.SUCCESS));
}

/** A step's output is its run's id. */
function checkParents({ name, after }: PlannedStep, start: Start, triesOf: Map<string, Try[]>, report: Report): void {
  for (const [parent, on] of Object.entries(after)) {
    const tries = triesOf.get(parent) ?? [];
    const cause = tries.some(
      (each) =>
        meets(succeeded(each), on) &&
        endedBefore(each, start) &&
        start.facts?.inputs?.[parent] === (succeeded(each) ? each.run.id : null),
    );
    if (!cause) report("workflow", `${name} started without the end or the output of ${parent}`, { start, tries });
  }
}
