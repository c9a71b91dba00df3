import { createHash } from "node:crypto";
import { ScriptLanguage } from "../../proto/gen/tickwheel/v1/work.js";
import type { ExecutorRow } from "../../sql/tables/cluster.js";
import type { Need } from "../jobs/live-job.js";
import type { LiveRun } from "../runs/live-run.js";
import { RunSet } from "../runs/run-set.js";
import type { Link } from "./link.js";
import type { LiveApp } from "./live-app.js";

export const MAX_CAPACITY = 1_000_000;
/** Runs that have been routed to one executor and wait for room on its link. */
const MAX_OUTBOX = 200_000;

/** What an executor registered with. */
export interface ExecutorDetails {
  version: string;
  handlers: string[];
  labels: string[];
  acceptsScripts: boolean;
  capacity: number;
  /** For an HTTP executor that is registered. */
  registration?: { sealedToken: string; usesTriggerPath: boolean };
}

/** An executor that has a lease, a manual address or open runs. */
export class LiveExecutor {
  readonly id: number;
  readonly instanceId: string;
  readonly name: string;
  readonly nameHash: number;
  readonly isHttp: boolean;
  readonly #registeredAt: number;
  #details!: ExecutorDetails;
  #handlers!: Set<string>;
  endedAt = 0;

  link: Link | undefined = undefined;
  /** Ends its stream, also one that is not yet ready to be its link. */
  hangUp: (() => void) | undefined = undefined;
  draining = false;
  /** Someone has taken it out of routing. */
  drained = false;
  /** An HTTP executor is at one of the app's manual addresses. */
  manual = false;
  /** The token that an HTTP executor registered with. */
  token = "";
  /** It is passed over until this monotonic time: it refused a run, is silent, or cannot be reached. */
  restsUntil: number | undefined = undefined;
  /** Why a run last failed to reach it. */
  lastFailure = "";
  /** On the monotonic clock: the last sign of life, and the last time that its link took runs. */
  heardAt = 0;
  flushedAt = 0;

  /** Every run that counts against its capacity. */
  readonly runs = new RunSet("placeOnExecutor");
  readonly outbox = new Set<LiveRun>();
  /** How many runs wait for the commit that names it. */
  marking = 0;
  /** Nothing is sent while this is above 0. */
  pauses = 0;
  #beating?: Promise<boolean>;

  constructor(
    readonly app: LiveApp,
    row: Omit<ExecutorRow, "details" | "app_id" | "ended_at">,
    details: ExecutorDetails,
  ) {
    this.id = row.id;
    this.instanceId = row.instance_id;
    this.name = row.name;
    this.nameHash = createHash("sha256").update(row.name).digest().readInt32BE();
    this.isHttp = row.instance_id === "";
    this.#registeredAt = row.registered_at;
    this.details = details;
  }

  get details(): ExecutorDetails {
    return this.#details;
  }

  set details(details: ExecutorDetails) {
    this.#details = details;
    this.#handlers = new Set(details.handlers);
  }

  /** Routes may choose it, if not just now then soon. */
  get expected(): boolean {
    if (this.endedAt || this.draining || this.drained) return false;
    if (!this.isHttp || this.manual) return true;
    return this.#details.registration !== undefined && this.app.known.spec.manualAddresses.length === 0;
  }

  /** People see it: an HTTP executor is kept a while after it has gone. */
  get listed(): boolean {
    return !this.isHttp || this.manual || this.#details.registration !== undefined || this.runs.size > 0;
  }

  get ready(): boolean {
    return this.link !== undefined && !this.link.silent && this.restsUntil === undefined && this.expected;
  }

  get available(): boolean {
    return this.ready && this.runs.size < (this.#details.capacity || MAX_CAPACITY) && this.outbox.size < MAX_OUTBOX;
  }

  canRun({ handler, script, labels, stream }: Need): boolean {
    if (stream && this.isHttp) return false;
    if (labels.length && !labels.every((label) => this.#details.labels.includes(label))) return false;
    if (!script) return this.isHttp || this.#handlers.has(handler);
    const accepts = this.isHttp ? this.app.known.spec.allowHttpScripts : this.#details.acceptsScripts;
    return accepts && speaksLanguage(this.isHttp, script);
  }

  /** People leave the slash at the end of an address out, or put it in. */
  answersTo(name: string): boolean {
    return (
      name === this.instanceId || name === this.name || (this.isHttp && withoutSlash(name) === withoutSlash(this.name))
    );
  }

  /** Runs that ask at the same time share one beat. */
  answers(): Promise<boolean> {
    if (!this.link) return Promise.resolve(false);
    this.#beating ??= this.link
      .beat()
      .then(
        () => true,
        () => false,
      )
      .finally(() => {
        this.#beating = undefined;
      });
    return this.#beating;
  }

  toRow(): ExecutorRow {
    return {
      id: this.id,
      app_id: this.app.id,
      instance_id: this.instanceId,
      name: this.name,
      details: JSON.stringify({ ...this.#details, drained: this.drained }),
      registered_at: this.#registeredAt,
      ended_at: this.endedAt,
    };
  }
}

/** Each kind of executor has its own Groovy. */
export function speaksLanguage(isHttp: boolean, language: ScriptLanguage): boolean {
  return language !== (isHttp ? ScriptLanguage.GROOVY : ScriptLanguage.XXL_JOB_GROOVY);
}

export function withoutSlash(address: string): string {
  return address.endsWith("/") ? address.slice(0, -1) : address;
}
