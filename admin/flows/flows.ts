import { FlowKind, flowKindFromJSON, RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { findFlow } from "../../sql/flows.js";
import type { Term } from "../cluster/term.js";
import { type LiveRun, Phase } from "../runs/live-run.js";
import { BackfillFlow } from "./backfill.js";
import { type Flow, newProgress } from "./flow.js";
import { MapReduceFlow, type MapReduceSpec } from "./map-reduce.js";
import { WorkflowFlow, type WorkflowSpec } from "./workflow.js";

const KINDS = {
  [FlowKind.WORKFLOW]: WorkflowFlow,
  [FlowKind.MAP_REDUCE]: MapReduceFlow,
  [FlowKind.BACKFILL]: BackfillFlow,
};

/** The flows that are under way, by the ids of their coordinating runs. */
export class Flows {
  readonly #open = new Map<number, Flow>();
  readonly #toAdvance = new Set<Flow>();

  constructor(private readonly term: Term) {}

  get(runId: number): Flow | undefined {
    const flow = this.#open.get(runId);
    return flow?.run.job.app.partition.stage === "ready" ? flow : undefined;
  }

  /** The run has its turn, and coordinates a flow where another would go to an executor. */
  begin(run: LiveRun): void {
    this.term.dispatcher.unqueue(run);
    if (run.shardTotal > 1) this.#abandon(run, "The job was changed, and no longer has shards.");
    else if (run.firing.coordinates) this.#beginStored(run).catch((error) => this.term.fail(error));
    else this.#beginNew(run);
  }

  /** For the open runs of a partition that is being taken over. */
  async restore(runs: LiveRun[]): Promise<Flow[]> {
    const flows: Flow[] = [];
    for (const run of runs) {
      const flow = run.firing.coordinates && run.state === RunState.RUNNING && (await this.#read(run));
      if (!flow) continue;
      run.phase = Phase.coordinating;
      this.#open.set(run.id, flow);
      flows.push(flow);
    }
    return flows;
  }

  /** Not at once, so that a batch of results is one advance, and no chain of tasks grows the stack. */
  advanceSoon(flow: Flow | undefined): void {
    if (!flow) return;
    if (this.#toAdvance.size === 0) queueMicrotask(() => this.#advanceAll());
    this.#toAdvance.add(flow);
  }

  forget(flow: Flow): void {
    this.#open.delete(flow.run.id);
  }

  check(): void {
    for (const flow of this.#open.values()) {
      const { stage } = flow.run.job.app.partition;
      if (stage === "ready") flow.check();
      else if (stage === "released") this.forget(flow);
    }
  }

  #beginNew(run: LiveRun): void {
    const { term } = this;
    const { firing, job } = run;
    const { workflow, mapReduce } = job.spec;
    const param = firing.param ?? job.spec.param;
    const progress = newProgress(firing.id, workflow?.steps.length ?? 0);
    if (workflow) {
      const spec: WorkflowSpec = { steps: workflow.steps, timeoutMs: job.timeoutMs, param };
      const flow = new WorkflowFlow(term, run, progress, spec);
      firing.coordinates = FlowKind.WORKFLOW;
      term.ledger.changes.flows.create(run, progress, spec);
      this.#hold(flow);
      flow.preload();
    } else if (mapReduce) {
      const spec: MapReduceSpec = { ...mapReduce, param };
      firing.coordinates = FlowKind.MAP_REDUCE;
      term.ledger.changes.flows.create(run, progress, spec);
      this.#hold(new MapReduceFlow(term, run, progress, spec));
    }
  }

  async #beginStored(run: LiveRun): Promise<void> {
    const ticket = ++run.ticket;
    const flow = await this.#read(run);
    if (run.phase !== Phase.routing || run.ticket !== ticket || run.job.app.partition.stage !== "ready") return;
    if (!flow) return this.#abandon(run, "Its earlier runs have been deleted, so it cannot go on.");
    this.#hold(flow);
    flow.reopen();
  }

  async #read(run: LiveRun): Promise<Flow | undefined> {
    const stored = await findFlow(this.term.database, run.firing.id);
    if (!stored) return undefined;
    const { kind, spec, run_id: _run, app_id: _app, job_id: _job, ...progress } = stored;
    const flow = new KINDS[flowKindFromJSON(kind) as keyof typeof KINDS](this.term, run, progress, JSON.parse(spec));
    await flow.load();
    return flow;
  }

  #hold(flow: Flow): void {
    const { run } = flow;
    run.phase = Phase.coordinating;
    run.state = RunState.RUNNING;
    run.reason = RunReason.UNSPECIFIED;
    run.executor = run.choice = undefined;
    run.shardTotal = 1;
    run.startedAt = this.term.clock.now();
    this.term.ledger.changes.runs.update(run);
    this.#open.set(run.id, flow);
    this.advanceSoon(flow);
  }

  #abandon(run: LiveRun, message: string): void {
    run.message = message;
    this.term.outcomes.end(run, RunState.CANCELLED);
  }

  #advanceAll(): void {
    for (const flow of this.#toAdvance) {
      this.#toAdvance.delete(flow);
      if (this.get(flow.run.id) === flow) flow.advance();
    }
  }
}
