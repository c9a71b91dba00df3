import { messageOf } from "../../proto/errors.js";
import {
  blockScopeFromJSON,
  blockStrategyFromJSON,
  type Job,
  JobManager,
  JobSpec,
  JobState,
  jobManagerFromJSON,
  jobManagerToNumber,
  jobStateFromJSON,
  jobStateToNumber,
  misfirePolicyFromJSON,
  routeFromJSON,
} from "../../proto/gen/tickwheel/v1/job.js";
import { type Script, scriptLanguageToNumber } from "../../proto/gen/tickwheel/v1/work.js";
import { toTimestamp } from "../../proto/time.js";
import type { StoredJob } from "../../sql/jobs.js";
import type { JobProgress, JobRow, JobScriptRow } from "../../sql/tables/jobs.js";
import type { CalendarDays } from "../schedule/calendar-days.js";
import { timetableOf } from "../schedule/timetable.js";

/** All that is stored of a job. JobRow explains the fields. */
export interface JobRecord {
  readonly id: number;
  appId: number;
  spec: JobSpec;
  version: number;
  scriptVersion: number;
  managedBy: JobManager;
  state: JobState;
  problem: string;
  next: number | undefined;
  /** The version of its calendar that `next` follows. `Calendars.recordOf` sets it for a stored job. */
  calendar: CalendarDays | undefined;
  paced: boolean;
  firedThrough: number;
  failing: boolean;
  createdAt: number;
  updatedAt: number;
}

export function newJobRecord(id: number, appId: number, spec: JobSpec, now: number): JobRecord {
  return {
    id,
    appId,
    spec,
    version: 1,
    scriptVersion: spec.script?.version ?? 0,
    managedBy: JobManager.UNSPECIFIED,
    state: JobState.STOPPED,
    problem: "",
    next: undefined,
    calendar: undefined,
    paced: false,
    firedThrough: 0,
    failing: false,
    createdAt: now,
    updatedAt: now,
  };
}

/** A definition that cannot be read or computed comes back set aside, and fails nothing else. */
export function fromStored({ row, childIds, script }: StoredJob): JobRecord {
  const { spec, problem } = readSpec(row);
  spec.childJobIds = childIds;
  if (spec.script) spec.script.source = script?.source ?? "";
  return {
    id: row.id,
    appId: row.app_id,
    spec,
    version: row.version,
    scriptVersion: row.script_version,
    managedBy: jobManagerFromJSON(row.managed_by),
    state: problem ? JobState.SET_ASIDE : jobStateFromJSON(row.state),
    problem: problem ?? row.problem,
    next: problem ? undefined : (row.next_fire_at ?? undefined),
    calendar: undefined,
    paced: row.paced === 1 && !problem,
    firedThrough: row.fired_through,
    failing: row.failing === 1,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
  };
}

function readSpec(row: JobRow): { spec: JobSpec; problem?: string } {
  let spec: JobSpec | undefined;
  try {
    spec = JobSpec.fromPartial(JSON.parse(row.spec));
    // Each job would otherwise hold, and compare, its own copy of these names.
    spec.route = routeFromJSON(spec.route);
    spec.blockStrategy = blockStrategyFromJSON(spec.blockStrategy);
    spec.blockScope = blockScopeFromJSON(spec.blockScope);
    spec.misfirePolicy = misfirePolicyFromJSON(spec.misfirePolicy);
    timetableOf(spec.schedule);
    return { spec };
  } catch (error) {
    spec ??= JobSpec.create({ name: row.name, key: row.job_key ?? "", handler: row.handler });
    return { spec, problem: messageOf(error) };
  }
}

export function toJobProgress({ id, state, next, calendar, paced, failing }: JobRecord): JobProgress {
  return {
    id,
    state: jobStateToNumber(state),
    next_fire_at: next ?? null,
    calendar_version: calendar?.version ?? 0,
    paced: Number(paced),
    failing: Number(failing),
  };
}

export function toJobRow(record: JobRecord): JobRow {
  const { name, key, handler, author } = record.spec;
  return Object.assign(toJobProgress(record), {
    app_id: record.appId,
    name,
    job_key: key || null,
    handler,
    author,
    search: [name, key, handler, author].join("\n").toLowerCase(),
    spec: JSON.stringify({ ...withoutSource(record.spec), childJobIds: undefined }),
    calendar: record.spec.schedule?.calendar || null,
    script_version: record.scriptVersion,
    version: record.version,
    managed_by: jobManagerToNumber(record.managedBy),
    problem: record.problem,
    fired_through: record.firedThrough,
    created_at: record.createdAt,
    updated_at: record.updatedAt,
  });
}

/** Numbers the job's script as its newest version, and gives the row for it, if it has a script. */
export function nextScriptVersion(record: JobRecord, remark: string, savedBy: string): JobScriptRow[] {
  const { script } = record.spec;
  if (!script) return [];
  script.version = ++record.scriptVersion;
  script.savedAtMs = record.updatedAt;
  return [toScriptRow(record.id, script, remark, savedBy)];
}

export function toScriptRow(jobId: number, script: Script, remark: string, savedBy: string): JobScriptRow {
  return {
    job_id: jobId,
    version: script.version,
    language: scriptLanguageToNumber(script.language),
    source: script.source,
    remark,
    saved_by: savedBy,
    saved_at: script.savedAtMs,
  };
}

export function withoutSource(spec: JobSpec): JobSpec {
  return spec.script ? { ...spec, script: { ...spec.script, source: "" } } : spec;
}

export function toJob(record: JobRecord, app: string, now: number): Job {
  return {
    id: record.id,
    app,
    spec: record.spec,
    state: record.state,
    version: record.version,
    nextFireAt: toTimestamp(shownNext(record, now)),
    problem: record.problem,
    scriptRemark: "",
    failing: record.failing,
    scheduleDescription: "",
    managedBy: record.managedBy,
    createdAt: toTimestamp(record.createdAt),
    updatedAt: toTimestamp(record.updatedAt),
  };
}

/** The stored time is past the runs that were read ahead or, for a paced job, long ago. */
function shownNext({ state, spec, next, calendar }: JobRecord, now: number): number | undefined {
  if (state !== JobState.STARTED) return undefined;
  const timetable = timetableOf(spec.schedule, calendar);
  if (timetable.kind === "fixedDelay" || (timetable.kind === "fixedRate" && next === undefined)) return next;
  return timetable.next(now, next ?? now);
}
