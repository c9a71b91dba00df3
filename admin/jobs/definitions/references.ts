import { JobReference } from "../../../proto/gen/tickwheel/v1/definition.js";
import { findJobIdByKey, findKeysOfJobs } from "../../../sql/jobs.js";
import type { Store } from "../../../sql/store.js";
import { appOf, type Call } from "../../api/call.js";
import type { AppDirectory } from "../../apps/app-directory.js";
import { setOffBy } from "../children.js";
import { definitionErrors } from "./errors.js";
import type { Roster } from "./roster.js";

/** Turns the ways to name a child or a step's job into ids, and back, among these jobs of the call's app and those of other apps. */
export class References {
  constructor(
    private readonly store: Store,
    private readonly apps: AppDirectory,
    private readonly call: Call,
    private readonly roster: Roster,
  ) {}

  /** An id is taken as it is: whether the job may be a child is checked with the rest. */
  async resolve(reference: JobReference, field: string): Promise<number> {
    const [app, key, name] = [reference.app.trim(), reference.key.trim(), reference.name.trim()];
    if ([key, name, reference.id].filter(Boolean).length !== 1 || (app && !key) || reference.id < 0)
      throw definitionErrors.CHILD_UNCLEAR({ field });
    const [named, another] = this.roster.named(name);
    if (another) throw definitionErrors.JOB_NAME_AMBIGUOUS({ field, name });
    const id = reference.id || (key ? await this.#byKey(app, key) : named?.id);
    if (id) return id;
    throw definitionErrors.CHILD_UNKNOWN({ field, child: (app ? `${app}/${key}` : key || name).slice(0, 200) });
  }

  /** For the children and steps of these jobs, the name that would mean the same in another cluster, where there is one. */
  async describer(): Promise<(id: number) => JobReference> {
    const { roster } = this;
    const children = new Set(roster.jobs.flatMap(({ spec }) => setOffBy(spec)));
    const elsewhere = new Map<number, JobReference>();
    const outside = [...children].filter((id) => !roster.byId.has(id));
    for (const { id, app_id, job_key: key } of await findKeysOfJobs(this.store, outside)) {
      const app = this.call.caller.can("view", app_id) && (await this.apps.byId(app_id));
      if (app && key) elsewhere.set(id, JobReference.create({ app: app.name, key }));
    }
    return (id) => {
      const spec = roster.byId.get(id)?.spec;
      if (spec?.key) return JobReference.create({ key: spec.key });
      if (spec && roster.named(spec.name).length === 1) return JobReference.create({ name: spec.name });
      return elsewhere.get(id) ?? JobReference.create({ id: Math.max(id, 0) });
    };
  }

  async #byKey(appName: string, key: string): Promise<number | undefined> {
    const app = appName ? await this.apps.byName(appName) : appOf(this.call);
    if (app?.id === appOf(this.call).id) return this.roster.byKey.get(key)?.id;
    return app && this.call.caller.can("view", app.id) ? findJobIdByKey(this.store, app.id, key) : undefined;
  }
}
