import { isDeepStrictEqual } from "node:util";
import { MAX_APPLIED_JOBS } from "../../../proto/definitions.js";
import { type JobDefinition, JobReference } from "../../../proto/gen/tickwheel/v1/definition.js";
import { JobManager, JobSpec, JobState } from "../../../proto/gen/tickwheel/v1/job.js";
import { Schedule } from "../../../proto/gen/tickwheel/v1/schedule.js";
import type { Database } from "../../../sql/database.js";
import { appOf, type Call } from "../../api/call.js";
import type { AppDirectory } from "../../apps/app-directory.js";
import { distinct, malformed } from "../../base/input.js";
import type { Calendars } from "../../calendars/calendars.js";
import { flowErrors } from "../../flows/errors.js";
import { jobErrors } from "../errors.js";
import { type Additions, JobChecks } from "../job-checks.js";
import type { JobRecord } from "../job-record.js";
import { cleanChildIds, cleanSpec, MAX_CHILDREN } from "../job-spec.js";
import { eachJob } from "./each.js";
import { definitionErrors } from "./errors.js";
import { matchJobs } from "./matching.js";
import { References } from "./references.js";
import { Roster, readRoster } from "./roster.js";
import { keepStepParams, specWithSteps, stepsOf } from "./steps.js";
import { stateAfter } from "./transition.js";
import { tooMuch } from "./uploads.js";

/** What a file or a program wants of an app. */
export interface Order {
  manager: JobManager;
  definitions: JobDefinition[];
  /** What becomes of a job that no definition stands for. */
  leftOver(job: JobRecord): "keep" | "delete" | "unschedule";
}

/** One job as it is to be. */
export interface Edit extends Additions {
  /** Below 0 for a job that has yet to be made, here and among children. */
  id: number;
  /** Its place among the definitions, or -1. */
  index: number;
  before: JobRecord | undefined;
  spec: JobSpec;
  redefined: boolean;
  asked: JobState;
  state: JobState;
}

export interface Plan {
  manager: JobManager;
  edits: Edit[];
  deletions: JobRecord[];
  unchanged: number;
  before: Roster<JobRecord>;
  after: Roster;
}

export interface Context {
  database: Database;
  apps: AppDirectory;
  calendars: Calendars;
  call: Call;
  timeZone: string;
  now: number;
}

const STATES: JobState[] = [JobState.UNSPECIFIED, JobState.STARTED, JobState.STOPPED];

/** Makes every check but that for cycles, which needs a lock, and changes nothing. */
export async function makePlan({ manager, definitions, leftOver }: Order, context: Context): Promise<Plan> {
  const { database, apps, calendars, call, timeZone, now } = context;
  const app = appOf(call);
  const wanted = await eachJob(definitions, (definition) => {
    if (!STATES.includes(definition.state)) throw malformed("state", definition.state, "started or stopped");
    return { definition, spec: cleanSpec(specWithSteps(definition), timeZone) };
  });
  const stored = await readRoster(database, app.id);
  const matches = await matchJobs(wanted, stored, app.name, manager);
  const jobs = wanted.map((job, index) => ({ ...job, before: matches[index], id: matches[index]?.id ?? -1 - index }));

  const matched = new Set(matches);
  const rest = stored.jobs.filter((job) => !matched.has(job));
  const deletions = rest.filter((job) => leftOver(job) === "delete");
  const staying = new Roster(rest.filter((job) => leftOver(job) !== "delete"));
  const after = new Roster([...jobs, ...staying.jobs]);
  const references = new References(database, apps, call, after);
  const checks = new JobChecks(database, calendars, call, (id) => after.byId.has(id));

  const all = await eachJob(jobs, async ({ definition, spec, before, id }, index): Promise<Edit> => {
    const holder = staying.byKey.get(spec.key);
    if (holder) throw jobErrors.JOB_KEY_TAKEN({ field: "key", app: app.name, key: spec.key, id: holder.id });
    if (definition.keepParam) {
      if (!before || spec.param) throw definitionErrors.NO_PARAM_TO_KEEP({ field: "keep_param" });
      spec.param = before.spec.param;
    }
    keepStepParams(definition, spec, before?.spec);
    const children = [...definition.children, ...spec.childJobIds.map((child) => JobReference.create({ id: child }))];
    const childIds: number[] = [];
    for (const [place, child] of distinct("children", children, MAX_CHILDREN, (child) => child).entries()) {
      const field = `children.${place}`;
      const childId = await references.resolve(child, field);
      if (stored.byId.has(childId) && !after.byId.has(childId)) throw jobErrors.CHILD_NOT_FOUND({ field, id: childId });
      childIds.push(childId);
    }
    spec.childJobIds = cleanChildIds(childIds);
    const stepJobs = stepsOf(definition).map(({ job }) => job);
    for (const [place, step] of spec.workflow?.steps.entries() ?? []) {
      const field = `steps.${place}.job`;
      const jobId = await references.resolve(stepJobs[place] as JobReference, field);
      if (stored.byId.has(jobId) && !after.byId.has(jobId))
        throw flowErrors.STEP_JOB_NOT_FOUND({ field, id: jobId, name: step.name });
      step.jobId = jobId;
    }
    const additions = await checks.check(spec, before?.spec, app);
    const takenOver = manager === JobManager.CODE && before?.managedBy !== manager;
    const redefined = !before || takenOver || !isDeepStrictEqual(JobSpec.create(spec), JobSpec.create(before.spec));
    const asked = definition.state;
    return {
      ...additions,
      id,
      index,
      before,
      spec,
      redefined,
      asked,
      state: stateAfter(before, spec, asked, now, calendars),
    };
  });

  const changed = all.filter(({ redefined, before, state }) => redefined || state !== before?.state);
  const edits = [...changed, ...staying.jobs.filter((job) => leftOver(job) === "unschedule").map(unscheduled)];
  if (edits.length + deletions.length > MAX_APPLIED_JOBS) throw tooMuch();
  return { manager, edits, deletions, unchanged: all.length - changed.length, before: stored, after };
}

function unscheduled(before: JobRecord): Edit {
  const schedule = Schedule.create({ timeZone: before.spec.schedule?.timeZone });
  const stopped = { asked: JobState.STOPPED, state: JobState.STOPPED };
  const spec = { ...before.spec, schedule };
  return { id: before.id, index: -1, before, spec, redefined: true, newScript: false, addedChildren: [], ...stopped };
}
