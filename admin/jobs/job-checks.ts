import type { JobSpec, Step } from "../../proto/gen/tickwheel/v1/job.js";
import type { Store } from "../../sql/store.js";
import type { AppRight } from "../access/caller.js";
import { checkChannelsExist } from "../alarms/references.js";
import type { Call } from "../api/call.js";
import { apiErrors } from "../api/errors.js";
import type { KnownApp } from "../apps/app-directory.js";
import type { Calendars } from "../calendars/calendars.js";
import { flowErrors } from "../flows/errors.js";
import { firstNotTriggerable, firstWithForeignStep, setOffBy, touchedSteps } from "./children.js";
import { jobErrors } from "./errors.js";

export interface Additions {
  newScript: boolean;
  /** The jobs that it did not set off before, as children or as steps. */
  addedChildren: number[];
}

/** Checks, for one call, what cleaned definitions refer to and the rights that they need. Only what is new counts. */
export class JobChecks {
  readonly #knownChannels = new Set<string>();
  readonly #knownCalendars = new Set<string | undefined>();

  constructor(
    private readonly store: Store,
    private readonly calendars: Calendars,
    private readonly call: Call,
    /** A job that the caller is already known to be allowed to trigger. */
    private readonly isOwn: (jobId: number) => boolean = () => false,
  ) {}

  /** A script that has not changed gets its version back. */
  async check(spec: JobSpec, before: JobSpec | undefined, app: KnownApp): Promise<Additions> {
    const [script, old] = [spec.script, before?.script];
    const newScript = script !== undefined && (script.source !== old?.source || script.language !== old.language);
    if (newScript) requireRight(this.call, "editScripts", app);
    else if (script) spec.script = old;

    const oldChildren = new Set(before?.childJobIds);
    const child = await this.#firstNotTriggerable(spec.childJobIds.filter((id) => !oldChildren.has(id)));
    if (child !== undefined) throw jobErrors.CHILD_NOT_FOUND({ field: "child_job_ids", id: child });
    if (spec.workflow) await this.#checkSteps(spec.workflow.steps, touchedSteps(spec, before));
    const earlier = new Set(before && setOffBy(before));
    const addedChildren = setOffBy(spec).filter((jobId) => !earlier.has(jobId));

    const channels = spec.alarmChannels.filter(
      (name) => !before?.alarmChannels.includes(name) && !this.#knownChannels.has(name),
    );
    await checkChannelsExist(this.store, channels);
    for (const name of channels) this.#knownChannels.add(name);

    if (!this.#knownCalendars.has(spec.schedule?.calendar)) await this.calendars.require(spec.schedule);
    this.#knownCalendars.add(spec.schedule?.calendar);
    return { newScript, addedChildren };
  }

  /** A nested workflow hands on its steps' outputs, so the right is needed for those too. */
  async #checkSteps(all: Step[], touched: Step[]): Promise<void> {
    const ids = touched.map(({ jobId }) => jobId);
    const about = (id: number): { field: string; id: number; name: string } => {
      const step = touched[ids.indexOf(id)] as Step;
      return { field: `workflow.steps.${all.indexOf(step)}.job_id`, id, name: step.name };
    };
    const unknown = await this.#firstNotTriggerable(ids);
    if (unknown !== undefined) throw flowErrors.STEP_JOB_NOT_FOUND(about(unknown));
    const nested = await firstWithForeignStep(this.store, this.call.caller, ids);
    if (nested !== undefined) throw flowErrors.NESTED_JOB_DENIED(about(nested));
  }

  #firstNotTriggerable(ids: number[]): Promise<number | undefined> {
    return firstNotTriggerable(
      this.store,
      this.call.caller,
      ids.filter((id) => !this.isOwn(id)),
    );
  }
}

export function requireRight({ caller, method }: Call, right: AppRight, app: KnownApp): void {
  if (!caller.can(right, app.id))
    throw apiErrors.PERMISSION_DENIED({ caller: caller.name, method: method.name, needs: right });
}
