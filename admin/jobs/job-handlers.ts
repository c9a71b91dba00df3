import {
  type Job,
  JobSpec,
  JobState,
  jobStateToNumber,
  type ScriptVersion,
  UpdateJobRequest,
} from "../../proto/gen/tickwheel/v1/job.js";
import { scriptLanguageFromJSON } from "../../proto/gen/tickwheel/v1/work.js";
import type { Database } from "../../sql/database.js";
import { countJobs, findJobs, listJobs, listScripts } from "../../sql/jobs.js";
import { auditRow } from "../access/audit.js";
import { appOf, type Call, type Handlers } from "../api/call.js";
import { apiErrors } from "../api/errors.js";
import type { AppDirectory } from "../apps/app-directory.js";
import type { Clock } from "../base/clock.js";
import { choice, distinct, inRange, line } from "../base/input.js";
import { pageSize, readPageToken, toPage } from "../base/paging.js";
import type { Calendars } from "../calendars/calendars.js";
import type { Ownership } from "../cluster/ownership.js";
import type { Term } from "../cluster/term.js";
import type { Triggers } from "../runs/triggers.js";
import { previewSchedule, scheduleInWords } from "../schedule/preview.js";
import { cleanSchedule } from "../schedule/timetable.js";
import { jobErrors } from "./errors.js";
import { answer, JobEditor } from "./job-editor.js";
import type { JobLocks } from "./job-locks.js";
import { toJob, withoutSource } from "./job-record.js";
import { remove, start, stop } from "./lifecycle.js";
import type { LiveJob } from "./live-job.js";
import type { Requests } from "./requests.js";

interface Parts {
  database: Database;
  clock: Clock;
  apps: AppDirectory;
  calendars: Calendars;
  ownership: Ownership;
  locks: JobLocks;
  requests: Requests;
  triggers: Triggers;
  timeZone(): string;
}

export function jobHandlers({
  database,
  clock,
  apps,
  calendars,
  ownership,
  locks,
  requests,
  triggers,
  timeZone,
}: Parts): Handlers<"job"> {
  const editor = new JobEditor(database, ownership, apps, locks, timeZone);

  async function read(id: number, call: Call): Promise<Job> {
    const [stored] = await findJobs(database, [id]);
    if (stored?.row.app_id !== appOf(call).id) throw apiErrors.JOB_NOT_FOUND({ id });
    await calendars.refreshFor([stored]);
    return {
      ...toJob(calendars.recordOf(stored), appOf(call).name, clock.now()),
      scriptRemark: stored.script?.remark ?? "",
    };
  }

  async function change(id: number, call: Call, act: (term: Term, job: LiveJob) => void): Promise<Job> {
    const { term } = ownership;
    await term.jobs.load([id]);
    const calendar = term.jobs.peek(id)?.spec.schedule?.calendar;
    if (calendar) await calendars.refresh([calendar]);
    const job = term.jobs.owned(id, appOf(call));
    const { record, spec } = job;
    const { state } = record;
    act(term, job);
    const states = job.deleted
      ? { before: { ...withoutSource(spec), state } }
      : { before: { state }, after: { state: record.state } };
    term.ledger.changes.append("audit", auditRow(call, clock.now(), { subject: spec.name, jobId: id, ...states }));
    return answer(term, record, appOf(call));
  }

  async function scriptVersions(jobId: number): Promise<ScriptVersion[]> {
    return (await listScripts(database, jobId)).map((row) => ({
      script: {
        language: scriptLanguageFromJSON(row.language),
        source: row.source,
        version: row.version,
        savedAtMs: row.saved_at,
      },
      remark: row.remark,
      savedBy: row.saved_by,
    }));
  }

  return {
    async createJob(request, call) {
      const repeat = (id: number): Promise<Job> => read(id, call);
      return {
        job: await requests.once(call, "CreateJob", request.requestId, repeat, (remember) =>
          apps.whileItExists(appOf(call), () => editor.create(request, call, remember)),
        ),
      };
    },

    getJob: async ({ id }, call) => ({ job: await read(id, call) }),

    async listJobs(request, call) {
      const size = pageSize(request.pageSize);
      const filter = {
        appIds: call.app ? [call.app.id] : call.caller.visibleAppIds,
        key: line("key", request.key, 255),
        name: line("name", request.name, 255),
        contains: line("search", request.search, 255).toLowerCase(),
        state: jobStateToNumber(choice("state", request.state, JobState.UNSPECIFIED)),
        exceptState: jobStateToNumber(choice("except_state", request.exceptState, JobState.UNSPECIFIED)),
        parts: {
          name: line("name_contains", request.nameContains, 255),
          handler: line("handler_contains", request.handlerContains, 255),
          author: line("author_contains", request.authorContains, 255),
        },
        failing: request.failing,
        workflows: request.workflows,
        ids: distinct("ids", request.ids, 1000, (id) => id),
        upcoming: request.upcoming,
        beforeId: readPageToken(request.pageToken, 0)?.[0],
      };
      const found = await listJobs(database, filter, size + 1, inRange("offset", request.offset, 0, 2 ** 31 - 1));
      const { rows, nextPageToken } = toPage(found, size, ({ row }) => [row.id]);
      await calendars.refreshFor(rows);
      const jobs: Job[] = [];
      for (const stored of rows)
        jobs.push(toJob(calendars.recordOf(stored), (await apps.byId(stored.row.app_id))?.name ?? "", clock.now()));
      for (const job of request.language ? jobs : []) {
        if (!job.problem) job.scheduleDescription = scheduleInWords(job.spec?.schedule, request.language);
      }
      const total = request.withTotal ? await countJobs(database, filter) : 0;
      if (!request.upcoming) return { jobs, nextPageToken, total };
      const soonest = (a: Job, b: Job): number => (a.nextFireAt ?? "").localeCompare(b.nextFireAt ?? "");
      return { jobs: jobs.filter((job) => job.nextFireAt).sort(soonest), nextPageToken: "", total };
    },

    updateJob: async (request, call) => ({ job: await editor.update(request, call) }),

    async deleteJob({ id }, call) {
      await change(id, call, remove);
      return {};
    },

    startJob: async ({ id }, call) => ({
      job: await change(
        id,
        call,
        (term, job) => job.record.state === JobState.STARTED || start(term, job, clock.now()),
      ),
    }),

    stopJob: async ({ id }, call) => ({ job: await change(id, call, stop) }),

    triggerJob: async (request, call) => ({ run: await triggers.trigger(request, call) }),

    async previewSchedule(request) {
      const schedule = cleanSchedule(request.schedule, timeZone());
      await calendars.require(schedule);
      return previewSchedule(request, { now: clock.now(), timeZone: timeZone() }, calendars.of(schedule));
    },

    listScriptVersions: async ({ jobId }) => ({ versions: await scriptVersions(jobId) }),

    async rollBackScript({ jobId: id, scriptVersion: version }, call) {
      const script = (await scriptVersions(id)).find((saved) => saved.script?.version === version)?.script;
      if (!script) throw jobErrors.SCRIPT_VERSION_NOT_FOUND({ id, version });
      const edit = {
        id,
        spec: JobSpec.create({ script }),
        updateMask: ["script", "handler"],
        scriptRemark: `Back to version ${version}`,
      };
      return { job: await editor.update(UpdateJobRequest.create(edit), call) };
    },
  };
}
