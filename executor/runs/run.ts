import { FlowServiceService } from "../../proto/gen/tickwheel/v1/flow.js";
import { Outcome, type RunResult, type Trigger } from "../../proto/gen/tickwheel/v1/work.js";
import { cutText, MAX_RESULT_BYTES } from "../../proto/text.js";
import { SECOND } from "../../proto/time.js";
import type { AdminAccess } from "../link/channel.js";
import { callAdmin } from "../link/unary.js";
import type { LogStore } from "../logs/log-store.js";
import { createRunLogger } from "../logs/logger.js";
import type { RunLog } from "../logs/run-log.js";
import type { Handler, RunContext, RunLogger } from "../types.js";
import { Context, type RunResources } from "./context.js";
import { reportFailure } from "./failure.js";

/** How long an aborted handler has to return before its run ends without it. */
export const ABORT_WAIT_MS = SECOND;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface RunHost {
  readonly logs: LogStore;
  readonly access: AdminAccess;
  /** Once for each run. */
  ended(result: RunResult): void;
  /** Once for each run, after `ended`: at once, unless the handler is overdue. */
  returned(run: Run): void;
}

/** One call of a handler. A short run allocates no signal, log or timer. */
export class Run implements RunResources {
  result: RunResult | undefined;
  runLog: RunLog | undefined;
  output: string | undefined;
  #itemCount: number | undefined;
  readonly #host: RunHost;
  readonly #startedAtMs = Date.now();
  #logger: RunLogger | undefined;
  #controller: AbortController | undefined;
  #aborted: { outcome: Outcome; message: string } | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    readonly trigger: Trigger,
    host: RunHost,
  ) {
    this.#host = host;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get log(): RunLogger {
    if (this.#logger) return this.#logger;
    this.#logger = createRunLogger((text) => {
      if (this.result) return;
      this.runLog ??= this.#host.logs.create(this.trigger);
      this.runLog.append(text);
    });
    return this.#logger;
  }

  get part(): RunContext["part"] {
    const { runId, mapReduce } = this.trigger;
    if (!mapReduce) return undefined;
    const { access } = this.#host;
    return {
      ...mapReduce,
      addItems: async (offset, items) => {
        await callAdmin(access, FlowServiceService.addItems, { runId, offset, items }, this.signal);
        this.#itemCount = offset + items.length;
      },
      readOutputs: (pageToken) => callAdmin(access, FlowServiceService.readOutputs, { runId, pageToken }, this.signal),
    };
  }

  start(handler: Handler): void {
    if (this.trigger.timeoutMs > 0) this.#timeOutAfter(this.trigger.timeoutMs);
    try {
      const returned = handler(new Context(this.trigger, this));
      // Without a promise the run ends now, and not after the rest of its batch.
      if (typeof returned !== "object") this.#succeed(returned);
      else
        Promise.resolve(returned).then(
          (value) => this.#succeed(value),
          (error: unknown) => this.#fail(error),
        );
    } catch (error) {
      this.#fail(error);
    }
  }

  /** The first abort decides the outcome, whatever the handler does then. */
  abort(outcome: Outcome, message: string): void {
    if (this.#aborted || this.result) return;
    this.#aborted = { outcome, message };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#end(outcome, message, true), ABORT_WAIT_MS);
    this.#controller ??= new AbortController();
    this.#controller.abort(new DOMException(message, outcome === Outcome.TIMED_OUT ? "TimeoutError" : "AbortError"));
  }

  #timeOutAfter(ms: number): void {
    const expire = (): void => {
      if (ms > LONGEST_TIMER_MS) this.#timeOutAfter(ms - LONGEST_TIMER_MS);
      else
        this.abort(Outcome.TIMED_OUT, `The run took longer than its timeout of ${this.trigger.timeoutMs / SECOND} s.`);
    };
    this.#timer = setTimeout(expire, Math.min(ms, LONGEST_TIMER_MS));
  }

  #succeed(value: unknown): void {
    this.#return(Outcome.SUCCEEDED, typeof value === "string" ? value : "");
  }

  #fail(error: unknown): void {
    this.#return(Outcome.FAILED, this.#aborted ? "" : reportFailure(error, this));
  }

  #return(outcome: Outcome, message: string): void {
    if (this.#timer) clearTimeout(this.#timer);
    if (!this.result) this.#end(this.#aborted?.outcome ?? outcome, this.#aborted?.message ?? message, false);
    this.#host.returned(this);
  }

  #end(outcome: Outcome, message: string, handlerStillRunning: boolean): void {
    this.result = {
      runId: this.trigger.runId,
      outcome,
      message: cutText(message, MAX_RESULT_BYTES),
      startedAtMs: this.#startedAtMs,
      endedAtMs: Date.now(),
      logTail: this.runLog?.close() ?? "",
      handlerStillRunning,
      instanceId: "",
      output: outcome === Outcome.SUCCEEDED ? this.output : undefined,
      itemCount: this.#itemCount,
    };
    this.#host.ended(this.result);
  }
}
