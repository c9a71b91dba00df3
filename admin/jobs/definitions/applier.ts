import type { ApplyJobsResponse } from "../../../proto/gen/tickwheel/v1/definition.js";
import { appOf } from "../../api/call.js";
import type { Ownership } from "../../cluster/ownership.js";
import { flowErrors } from "../../flows/errors.js";
import { findCycle, setOffBy, stepJobIds } from "../children.js";
import { showCycle } from "../cycles.js";
import type { JobLocks } from "../job-locks.js";
import { commitPlan, MARGIN_MS } from "./commit.js";
import { describeChanges } from "./describe.js";
import { aboutJob, definitionErrors } from "./errors.js";
import { type Context, type Edit, makePlan, type Order, type Plan } from "./plan.js";

const ATTEMPTS = 3;

/**
 * Makes an app's jobs follow an order. Its other creates and edits wait meanwhile. Starts, stops and deletes do not, and
 * one that touches a job of the plan has the plan made again.
 */
export class Applier {
  constructor(
    private readonly ownership: Ownership,
    private readonly locks: JobLocks,
  ) {}

  apply(order: Order, given: Omit<Context, "now">, dryRun = false): Promise<ApplyJobsResponse> {
    const app = appOf(given.call);
    const attempts = async (): Promise<ApplyJobsResponse> => {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const { term } = this.ownership;
        term.owned(app);
        await term.ledger.committed();
        const context = { ...given, now: term.clock.now() + MARGIN_MS };
        const plan = await makePlan(order, context);
        const idle = dryRun || (!plan.edits.length && !plan.deletions.length);
        const done = await this.#withoutCycle(plan, context, async () => idle || commitPlan(term, plan, given.call));
        if (done) return { changes: await describeChanges(plan, context, dryRun), unchanged: plan.unchanged };
      }
      throw definitionErrors.JOBS_KEEP_CHANGING();
    };
    return given.apps.whileItExists(app, () => this.locks.apps.alone(app.id, attempts));
  }

  #withoutCycle<T>(plan: Plan, { database }: Context, work: () => Promise<T>): Promise<T> {
    const parents = plan.edits.filter(({ addedChildren }) => addedChildren.length);
    if (!parents.length) return work();
    return this.locks.graph(async () => {
      const known = new Map(plan.after.jobs.map(({ id, spec }) => [id, setOffBy(spec)]));
      for (const { id } of plan.deletions) known.set(id, []);
      const cycle = await findCycle(
        database,
        known,
        parents.map(({ id }) => id),
      );
      if (cycle) throw cycleError(plan, parents, cycle);
      return work();
    });
  }
}

/** It starts at a job that is being given a child or a step, and hides the way through other apps. */
function cycleError({ after }: Plan, parents: Edit[], cycle: number[]): unknown {
  const members = new Set(cycle);
  const culprit = parents.find(({ id }) => members.has(id)) as Edit;
  const first = cycle.indexOf(culprit.id);
  const ids = [...cycle.slice(first), ...cycle.slice(0, first)];
  const specs = ids.map((id) => after.byId.get(id)?.spec);
  const shown = showCycle(specs.map((spec) => spec && (spec.key || spec.name)));
  const field = stepJobIds(culprit.spec).includes(ids[1] ?? culprit.id) ? "steps" : "children";
  const refusal = specs.some((spec) => spec?.workflow) ? flowErrors.WORKFLOW_CYCLE : definitionErrors.CHILDREN_CYCLE;
  return aboutJob(culprit.index, refusal({ field, cycle: shown }));
}
