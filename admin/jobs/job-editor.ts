import { isDeepStrictEqual } from "node:util";
import {
  type CreateJobRequest,
  type Job,
  JobManager,
  JobSpec,
  type UpdateJobRequest,
} from "../../proto/gen/tickwheel/v1/job.js";
import type { Database } from "../../sql/database.js";
import { addScripts, findChildIds, findJobIdByKey, replaceChildren } from "../../sql/jobs.js";
import { auditRow } from "../access/audit.js";
import { appOf, type Call } from "../api/call.js";
import { apiErrors } from "../api/errors.js";
import type { AppDirectory, KnownApp } from "../apps/app-directory.js";
import { applyMask, checkVersion, line } from "../base/input.js";
import type { Ownership } from "../cluster/ownership.js";
import type { Term } from "../cluster/term.js";
import { checkNoCycle } from "./children.js";
import { jobErrors } from "./errors.js";
import { JobChecks, requireRight } from "./job-checks.js";
import type { JobLocks } from "./job-locks.js";
import { type JobRecord, newJobRecord, nextScriptVersion, toJob, withoutSource } from "./job-record.js";
import { cleanSpec } from "./job-spec.js";
import { checkMayMove, firstTime, move, redefine, start } from "./lifecycle.js";
import type { Remember } from "./requests.js";

/**
 * Creates and edits jobs. All checks are made first, under locks that last until the commit, so what goes to the ledger
 * cannot fail and may share its commit with anything else.
 */
export class JobEditor {
  constructor(
    private readonly database: Database,
    private readonly ownership: Ownership,
    private readonly apps: AppDirectory,
    private readonly locks: JobLocks,
    private readonly timeZone: () => string,
  ) {}

  create(request: CreateJobRequest, call: Call, remember: Remember): Promise<Job> {
    return this.locks.apps.shared(appOf(call).id, () => this.#create(request, call, remember));
  }

  update(request: UpdateJobRequest, call: Call): Promise<Job> {
    return this.locks.apps.shared(appOf(call).id, () => this.#update(request, call));
  }

  async #create(request: CreateJobRequest, call: Call, remember: Remember): Promise<Job> {
    const { term } = this.ownership;
    const app = appOf(call);
    const spec = cleanSpec(request.spec, this.timeZone());
    const remark = line("script_remark", request.scriptRemark, 255);
    const checkSchedule = (now: number): unknown =>
      request.start && firstTime(term.setting.calendars.timetableOf(spec.schedule), now);
    await new JobChecks(this.database, term.setting.calendars, call).check(spec, undefined, app);
    checkSchedule(term.clock.now());

    return this.#withFreeKey(app, spec.key, async () => {
      const id = await term.jobs.ids.next();
      const liveApp = term.owned(app);
      const now = term.clock.now();
      checkSchedule(now);
      const record = newJobRecord(id, app.id, spec, now);
      const { changes } = term.ledger;
      changes.newJobs.add(record);

      if (spec.script) saveScript(term, call, record, remark);
      if (spec.childJobIds.length) saveChildren(term, id, spec);
      const job = term.jobs.add(record, liveApp);
      if (request.start) start(term, job, now);
      const after = { ...withoutSource(spec), state: record.state };
      changes.append("audit", auditRow(call, now, { subject: spec.name, jobId: id, after }));
      remember(changes, () => id);
      return answer(term, record, app);
    });
  }

  #update(request: UpdateJobRequest, call: Call): Promise<Job> {
    return this.locks.jobs.run(async () => {
      const { term } = this.ownership;
      const { id } = request;
      await term.jobs.load([id]);
      const { record } = term.jobs.owned(id, appOf(call));
      if (record.managedBy === JobManager.CODE) throw jobErrors.JOB_DECLARED_IN_CODE({ field: "id", id });
      checkVersion(request.version, record.version);
      const remark = line("script_remark", request.scriptRemark, 255);
      const target = await this.#target(request.app, call);
      const moves = target.id !== record.appId;

      // Read afresh, since deleting a child does not reach its parents' memory.
      const childJobIds = (await findChildIds(this.database, [id])).map((edge) => edge.child_id);
      const before = { ...record.spec, childJobIds };
      const given = applyMask(before, request.spec ?? JobSpec.create(), request.updateMask);
      const spec = cleanSpec(given, before.schedule?.timeZone || this.timeZone());
      if (spec.script && moves) requireRight(call, "editScripts", target);
      const { newScript, addedChildren } = await new JobChecks(this.database, term.setting.calendars, call).check(
        spec,
        before,
        target,
      );

      const apply = async (): Promise<Job> => {
        await term.jobs.load([id]);
        const job = term.jobs.owned(id, appOf(call));
        const edited = job.record;
        checkVersion(record.version, edited.version);
        if (moves) checkMayMove(term, job);
        redefine(term, job, spec);
        const { changes } = term.ledger;
        if (newScript) saveScript(term, call, edited, remark);
        if (!isDeepStrictEqual(spec.childJobIds, childJobIds)) saveChildren(term, id, spec);
        if (moves) move(term, job, target.id);
        const [was, is] = [
          { ...withoutSource(before), app: appOf(call).name },
          { ...withoutSource(spec), app: target.name },
        ];
        changes.append(
          "audit",
          auditRow(call, edited.updatedAt, { subject: spec.name, jobId: id, before: was, after: is }),
        );
        return answer(term, edited, target);
      };
      const newKey = moves || spec.key !== before.key ? spec.key : "";
      return this.#withFreeKey(target, newKey, () => this.#withoutCycle(call, { id, spec }, addedChildren, apply));
    }, request.id);
  }

  async #target(name: string, call: Call): Promise<KnownApp> {
    const app = name.trim() ? await this.apps.byName(name) : appOf(call);
    if (!app || !call.caller.can("view", app.id)) throw apiErrors.APP_NOT_FOUND({ app: name.slice(0, 100) });
    requireRight(call, "operate", app);
    return app;
  }

  #withFreeKey<T>(app: KnownApp, key: string, work: () => Promise<T>): Promise<T> {
    if (!key) return work();
    return this.locks.keys.run(async () => {
      const id = await findJobIdByKey(this.database, app.id, key);
      if (id !== undefined) throw jobErrors.JOB_KEY_TAKEN({ field: "key", app: app.name, key, id });
      return work();
    }, `${app.id}/${key}`);
  }

  #withoutCycle<T>(
    { caller }: Call,
    job: { id: number; spec: JobSpec },
    addedChildren: number[],
    work: () => Promise<T>,
  ): Promise<T> {
    if (!addedChildren.length) return work();
    return this.locks.graph(() => checkNoCycle(this.database, caller, job, addedChildren).then(work));
  }
}

/** The job as it is now, once that is on disk. */
export async function answer(term: Term, record: JobRecord, app: KnownApp): Promise<Job> {
  const job = toJob(record, app.name, term.clock.now());
  await term.ledger.committed();
  return job;
}

function saveScript(term: Term, call: Call, record: JobRecord, remark: string): void {
  const rows = nextScriptVersion(record, remark, call.caller.name);
  term.ledger.changes.steps.push((trx) => addScripts(trx, rows));
}

function saveChildren(term: Term, id: number, { childJobIds }: JobSpec): void {
  term.ledger.changes.steps.push((trx) => replaceChildren(trx, new Map([[id, childJobIds]])));
}
