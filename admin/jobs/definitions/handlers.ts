import { inParts, MAX_APPLIED_JOBS } from "../../../proto/definitions.js";
import type { JobDefinition } from "../../../proto/gen/tickwheel/v1/definition.js";
import { JobManager, JobState } from "../../../proto/gen/tickwheel/v1/job.js";
import type { Database } from "../../../sql/database.js";
import { appOf, type Call, type Handlers } from "../../api/call.js";
import type { AppDirectory } from "../../apps/app-directory.js";
import type { Clock } from "../../base/clock.js";
import { requiredLine } from "../../base/input.js";
import type { Calendars } from "../../calendars/calendars.js";
import type { Ownership } from "../../cluster/ownership.js";
import type { JobLocks } from "../job-locks.js";
import { Applier } from "./applier.js";
import { definer } from "./describe.js";
import { eachJob, inTurns } from "./each.js";
import { definitionErrors } from "./errors.js";
import type { Context, Order } from "./plan.js";
import { readRoster } from "./roster.js";
import { tooMuch, Uploads } from "./uploads.js";

interface Parts {
  database: Database;
  clock: Clock;
  apps: AppDirectory;
  calendars: Calendars;
  ownership: Ownership;
  locks: JobLocks;
  timeZone(): string;
}

export function definitionHandlers({
  database,
  clock,
  apps,
  calendars,
  ownership,
  locks,
  timeZone,
}: Parts): Handlers<"definition"> {
  const applier = new Applier(ownership, locks);
  const uploads = new Uploads(clock);
  const contextOf = (call: Call): Context => ({
    database,
    apps,
    calendars,
    call,
    timeZone: timeZone(),
    now: clock.now(),
  });

  return {
    async applyJobs(request, call) {
      const definitions = uploads.add(request, call);
      if (!definitions) return { changes: [], unchanged: 0 };
      const leftOver: Order["leftOver"] = (job) =>
        request.prune && job.managedBy !== JobManager.CODE ? "delete" : "keep";
      return applier.apply({ manager: JobManager.FILE, definitions, leftOver }, contextOf(call), request.dryRun);
    },

    async declareJobs({ jobs: definitions, handlers }, call) {
      if (definitions.length > MAX_APPLIED_JOBS) throw tooMuch();
      await eachJob(definitions, checkDeclarable);
      const own = new Set(handlers);
      // A stopped job keeps its schedule, so that it is still stopped should it be declared again.
      const leftOver: Order["leftOver"] = ({ managedBy, state, spec }) =>
        managedBy === JobManager.CODE && state === JobState.STARTED && own.has(spec.handler) ? "unschedule" : "keep";
      return applier.apply({ manager: JobManager.CODE, definitions, leftOver }, contextOf(call));
    },

    async *exportJobs(_request, call) {
      const app = appOf(call);
      // Never half of an apply.
      const roster = await locks.apps.shared(app.id, () => readRoster(database, app.id));
      const exported = roster.jobs.filter(({ managedBy }) => managedBy !== JobManager.CODE);
      for (const jobs of inParts(await inTurns(exported, await definer(roster, contextOf(call)))))
        yield { app: app.name, jobs };
    },
  };
}

function checkDeclarable({ id, spec, state, keepParam, steps }: JobDefinition): void {
  requiredLine("key", spec?.key ?? "", 128);
  const refused = {
    id,
    script: spec?.script,
    steps: steps.length || spec?.workflow,
    state: state !== JobState.UNSPECIFIED,
    keep_param: keepParam,
  };
  for (const [field, given] of Object.entries(refused)) if (given) throw definitionErrors.NOT_DECLARABLE({ field });
}
