import type { ConnectRequest, ConnectResponse, Heartbeat, Ready } from "../../proto/gen/tickwheel/v1/session.js";
import type { Registration, RunResult } from "../../proto/gen/tickwheel/v1/work.js";
import { SECOND } from "../../proto/time.js";
import type { KnownApp } from "../apps/app-directory.js";
import type { Cancel } from "../base/clock.js";
import { distinct, inRange, line, malformed, requiredLine } from "../base/input.js";
import type { Term } from "../cluster/term.js";
import { takeBack } from "../dispatch/take-back.js";
import { type LiveRun, Phase } from "../runs/live-run.js";
import { storeResults } from "../runs/results.js";
import { executorErrors } from "./errors.js";
import { cleanLabels } from "./labels.js";
import { type LiveExecutor, MAX_CAPACITY } from "./live-executor.js";
import { StreamLink } from "./stream-link.js";

const HEARTBEAT_MS = 1.5 * SECOND;
/** Leaves an executor time to be sent back to a frozen admin twice by a balancer, and still be served within 10 s. */
const SILENCE_LIMIT_MS = 4 * SECOND;
const HANDSHAKE_MS = 30 * SECOND;
/** The stream is not read while this many batches of its results wait for their commit. */
const MAX_UNCOMMITTED_BATCHES = 256;

/** One executor's stream, from its registration to its end. */
export class Session {
  readonly #link: StreamLink;
  #executor?: LiveExecutor;
  #over = false;
  #cancelWatchdog: Cancel;
  #uncommitted = 0;
  /** The runs that were reported while their handlers went on. */
  readonly #overdue = new Set<LiveRun>();

  constructor(
    private readonly term: Term,
    private readonly app: KnownApp,
  ) {
    this.#link = new StreamLink(term.clock, () => this.#executor && term.handover.flushSoon(this.#executor));
    this.#cancelWatchdog = term.clock.after(HANDSHAKE_MS, () => this.#end(this.#outOfOrder()));
  }

  serve(requests: AsyncIterable<ConnectRequest>, signal: AbortSignal): AsyncIterable<ConnectResponse> {
    signal.addEventListener("abort", () => this.#end());
    this.#link.messages.on("error", () => {}).on("close", () => this.#end());
    this.#read(requests).then(
      () => this.#end(),
      (error) => this.#end(error),
    );
    return this.#link.messages;
  }

  async #read(requests: AsyncIterable<ConnectRequest>): Promise<void> {
    for await (const message of requests) {
      // Storing a batch of results takes longer than starting the rest of their slot.
      if (message.callback) await this.term.wheel.giveWay();
      if (this.#over) return;
      const executor = this.#executor;
      if (!executor) await this.#register(message.register);
      else if (executor.app.partition.stage !== "ready") continue;
      else if (executor.link !== this.#link) this.#ready(executor, message.ready);
      else if (message.callback) await this.#store(executor, message.callback.results);
      else await this.#obey(executor, message);
    }
    // The executor has only stopped writing, and may still be waiting for acknowledgements.
    await this.term.ledger.committed();
  }

  async #register(registration: Registration | undefined): Promise<void> {
    if (!registration) throw this.#outOfOrder();
    const { registry, setting, clock } = this.term;
    const instanceId = requiredLine("instance_id", registration.instanceId, 64);
    if (instanceId.length < 8 || instanceId !== registration.instanceId)
      throw malformed("instance_id", instanceId, "a random id of 8 to 64 characters");
    const details = {
      version: line("version", registration.version, 64),
      handlers: distinct("handlers", registration.handlers, 10_000, (name) => requiredLine("handlers", name, 255)),
      labels: cleanLabels(registration.labels),
      acceptsScripts: registration.acceptsScripts,
      capacity: inRange("capacity", registration.capacity, 0, MAX_CAPACITY),
    };
    const executor = await registry.ensure(this.app, instanceId, requiredLine("name", registration.name, 255), details);
    if (this.#over) return;
    this.term.owned(this.app);
    executor.hangUp?.();
    executor.hangUp = () => {
      this.#link.write({ goAway: {} });
      this.#end();
    };
    executor.heardAt = clock.monotonic();
    registry.setDetails(executor, details);
    this.#executor = executor;
    this.#link.instanceId = instanceId;
    const leaseMs = setting.executorLeaseMs;
    const heartbeatIntervalMs = Math.min(HEARTBEAT_MS, Math.floor(leaseMs / 4));
    this.#link.write({ registered: { leaseMs, heartbeatIntervalMs, silenceLimitMs: SILENCE_LIMIT_MS } });
  }

  /** The list was made after this owner answered, so no trigger of an earlier stream can still be on its way. */
  #ready(executor: LiveExecutor, ready: Ready | undefined): void {
    if (!ready) throw this.#outOfOrder();
    const { dispatcher, log } = this.term;
    executor.link = this.#link;
    executor.draining ||= ready.draining;
    executor.restsUntil = undefined;
    this.#heard(executor, ready.clockMs);
    const held = this.#reconcile(executor, ready.heldRunIds);
    // These were given up as lost, or were killed while it was away.
    for (const run of executor.runs) if (!run.killedFor) held.delete(run.id);
    if (held.size) void this.#link.kill(0, [...held]);
    dispatcher.wakeSoon(executor.app);
    log.info({ app: this.app.name, executor: executor.name }, "Executor connected");
  }

  #reconcile(executor: LiveExecutor, heldRunIds: number[]): Set<number> {
    const { lanes, outcomes } = this.term;
    const held = new Set(heldRunIds);
    const neverArrived: LiveRun[] = [];
    for (const run of executor.runs) {
      if (run.phase === Phase.overdue) {
        if (held.has(run.id)) this.#overdue.add(run);
        else outcomes.forget(run);
      } else if (run.handedOver && !held.has(run.id)) {
        neverArrived.push(run);
      } else if (run.phase === Phase.unsure) {
        run.phase = Phase.sent;
        lanes.reviewSoon(run.lane);
      }
    }
    takeBack(this.term, neverArrived);
    return held;
  }

  async #store(executor: LiveExecutor, results: RunResult[]): Promise<void> {
    executor.heardAt = this.term.clock.monotonic();
    const runIds = results.map(({ runId }) => runId);
    const stored = storeResults(this.term, this.app, results, executor.instanceId).then(
      () => this.#link.write({ acknowledgement: { runIds } }),
      (error) => this.#end(error),
    );
    for (const result of results) {
      const run = result.handlerStillRunning ? this.term.runs.get(result.runId) : undefined;
      if (run?.phase === Phase.overdue && run.executor === executor) this.#overdue.add(run);
    }
    void stored.then(() => this.#uncommitted--);
    if (++this.#uncommitted >= MAX_UNCOMMITTED_BATCHES) await stored;
  }

  async #obey(
    executor: LiveExecutor,
    { heartbeat, refusal, reply, drain, leave, register, ready }: ConnectRequest,
  ): Promise<void> {
    const { dispatcher, ledger, log, registry, runs } = this.term;
    if (register || ready) throw executorErrors.STREAM_OUT_OF_ORDER({ expected: "heartbeat" });
    if (heartbeat) this.#heartbeat(executor, heartbeat);
    if (reply) this.#link.answer(reply);
    if (refusal) {
      executor.lastFailure = refusal.reason;
      log.debug({ executor: executor.name, reason: refusal.reason.slice(0, 200) }, "An executor refused runs");
      registry.rest(executor, SECOND / 4);
      const refused = [...new Set(refusal.runIds)].flatMap((id) => runs.get(id) ?? []);
      takeBack(
        this.term,
        refused.filter((run) => run.phase === Phase.sent && run.executor === executor),
      );
    }
    if (drain || leave) {
      executor.draining = true;
      registry.reroute(executor);
      dispatcher.wakeSoon(executor.app);
    }
    if (leave) {
      this.#reconcile(executor, leave.heldRunIds);
      executor.hangUp = executor.link = undefined;
      registry.end(executor, "it stopped");
      // The stream's end tells the executor that no admin will wait for it.
      await ledger.committed();
      this.#end();
    }
  }

  #heartbeat(executor: LiveExecutor, { clockMs, overdueRunIds }: Heartbeat): void {
    this.#heard(executor, clockMs);
    this.#link.write({ heartbeat: {} });
    const stillRunning = new Set(overdueRunIds);
    for (const run of this.#overdue) {
      if (stillRunning.has(run.id)) continue;
      this.#overdue.delete(run);
      if (run.phase === Phase.overdue) this.term.outcomes.forget(run);
    }
  }

  #heard(executor: LiveExecutor, clockMs: number): void {
    const { clock, dispatcher, registry, setting } = this.term;
    executor.heardAt = clock.monotonic();
    // The lease cannot end before this, so no run starts after it has been given up as lost.
    this.#link.startBy = clockMs + setting.executorLeaseMs;
    if (executor.restsUntil === Number.POSITIVE_INFINITY) {
      executor.restsUntil = undefined;
      dispatcher.wakeSoon(executor.app);
    }
    this.#cancelWatchdog();
    const limit = Math.min(SILENCE_LIMIT_MS, setting.executorLeaseMs * 0.75);
    this.#cancelWatchdog = clock.after(limit, () => registry.rest(executor, Number.POSITIVE_INFINITY));
  }

  #end(error?: Error): void {
    if (this.#over) return;
    this.#over = true;
    this.#cancelWatchdog();
    this.#link.end(error);
    const executor = this.#executor;
    if (!executor) return;
    executor.hangUp = executor.link = undefined;
    if (executor.app.partition.stage === "ready") this.term.registry.reroute(executor);
  }

  #outOfOrder(): Error {
    return executorErrors.STREAM_OUT_OF_ORDER({ expected: this.#executor ? "ready" : "register" });
  }
}
