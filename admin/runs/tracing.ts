import type * as OpenTelemetry from "@opentelemetry/api";
import { RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { runAttributes, spanContexts } from "../../proto/trace.js";
import type { Call } from "../api/call.js";
import type { Term } from "../cluster/term.js";
import type { Firing } from "./live-firing.js";
import type { LiveRun } from "./live-run.js";

/** Makes the spans of firings that a call asked for. An admin without OpenTelemetry has none of these. */
export class Tracing {
  readonly #tracer: OpenTelemetry.Tracer;
  readonly #contexts: ReturnType<typeof spanContexts>;

  constructor(private readonly api: typeof OpenTelemetry) {
    this.#tracer = api.trace.getTracer("tickwheel");
    this.#contexts = spanContexts(api);
  }

  /** Puts the firing under a new span, which lasts until the function that it gives is handed the commit. */
  triggering(firing: Firing, call: Call): (committed: Promise<void>) => void {
    const { job } = firing;
    const { SpanKind, SpanStatusCode } = this.api;
    const attributes = { "tickwheel.app": job.app.known.name, "tickwheel.job.id": job.id };
    const parent = this.#contexts.toContext(call.credentials.trace);
    const span = this.#tracer.startSpan(`trigger ${job.spec.name}`, { kind: SpanKind.SERVER, attributes }, parent);
    // A trace that begins here and is not sampled is not worth storing.
    if (span.isRecording()) firing.trace = this.#contexts.toHeaders(span);
    return (committed) =>
      void committed
        .then(
          () => span.setAttribute("tickwheel.firing.id", firing.id),
          (error: Error) => span.setStatus({ code: SpanStatusCode.ERROR, message: error.message }),
        )
        .then(() => span.end());
  }

  /** The span is made whole once the run's end is on disk, so that a change of owner loses and repeats none. */
  ended(run: LiveRun, { clock, ledger }: Term): void {
    const [startTime, endTime] = [run.retryAt || run.dueAt, clock.now()];
    ledger.afterCommit(() => {
      const { id: runId, job, attempt, shard: shardIndex, state, reason } = run;
      const attributes = {
        ...runAttributes({ runId, jobId: job.id, attempt, shardIndex }),
        "tickwheel.app": job.app.known.name,
        "tickwheel.executor": run.executor?.name,
        "tickwheel.run.state": state,
        "tickwheel.run.reason": reason === RunReason.UNSPECIFIED ? undefined : reason,
      };
      const options = { attributes, startTime: new Date(Math.min(startTime, endTime)) };
      const span = this.#tracer.startSpan(`run ${job.spec.name}`, options, this.#contexts.toContext(run.firing.trace));
      if (state !== RunState.SUCCEEDED && state !== RunState.SKIPPED)
        span.setStatus({ code: this.api.SpanStatusCode.ERROR });
      span.end(new Date(endTime));
    });
  }
}
