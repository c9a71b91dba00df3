import { BlockStrategy, Condition, Workflow } from "../../../proto/gen/tickwheel/v1/job.js";
import { STREAM_APPS } from "../site/site.js";
import type { PlannedJob, Spec } from "../workload.js";

export interface PlannedStep {
  name: string;
  job: PlannedJob;
  after: Record<string, Condition>;
}

/** A job whose firings or backfills are flows. One without `steps` or `spec.mapReduce` is for backfills. */
export interface FlowJob extends PlannedJob {
  /** Parents first. */
  steps?: PlannedStep[];
}

const { SUCCESS, FAILURE, EITHER } = Condition;
/** Each step's handler and parents. A workflow without the last step fails when `risky` does, and can be resumed. */
const GRAPH: Record<string, [handler: string, after: PlannedStep["after"]]> = {
  first: ["step", {}],
  risky: ["risky-step", { first: SUCCESS }],
  slow: ["slow-step", { first: SUCCESS }],
  join: ["step", { risky: SUCCESS, slow: SUCCESS }],
  always: ["step", { risky: EITHER, slow: SUCCESS }],
  rescue: ["step", { risky: FAILURE }],
};

/** How many steps of GRAPH can be under way at once. */
export const WIDEST = 2;

/** For each app, two workflows whose steps go round the apps, a map-reduce job, and a job to backfill. */
export function planFlowJobs(): FlowJob[] {
  let count = 0;
  const job = (app: string, spec: Spec, phase?: number): PlannedJob => {
    const usual = { key: `flow-${count++}`, param: "v0", blockStrategy: BlockStrategy.PARALLEL };
    return { id: 0, app, spec: { ...usual, ...spec }, phase, changes: [] };
  };
  return STREAM_APPS.flatMap((app, place): FlowJob[] => {
    const stepsOf = (graph: [string, (typeof GRAPH)[string]][]): PlannedStep[] =>
      graph.map(([name, [handler, after]], index) => {
        return { name, after, job: job(STREAM_APPS[(place + index) % STREAM_APPS.length] as string, { handler }) };
      });
    const retry = { count: 1, delay: { nanos: 100e6 } };
    return [
      { ...job(app, {}, 0), steps: stepsOf(Object.entries(GRAPH)) },
      { ...job(app, {}, 400), steps: stepsOf(Object.entries(GRAPH).slice(0, -1)) },
      job(app, { handler: "batch", mapReduce: { concurrency: 3 + place }, retry }, 200),
      job(app, { handler: "slow-step", schedule: { cron: "* * * * * ?", timeZone: "UTC" } }),
    ];
  });
}

/** Every step's parameter tells the version of the graph that it belongs to. */
export function workflowOf(steps: PlannedStep[], version: number): Workflow {
  return Workflow.create({
    steps: steps.map(({ name, job, after }) => ({
      name,
      jobId: job.id,
      param: `v${version}`,
      after: Object.entries(after).map(([step, on]) => ({ step, on })),
    })),
  });
}
