import { BlockScope, JobSpec, RetryPolicy } from "../../proto/gen/tickwheel/v1/job.js";
import type { Schedule } from "../../proto/gen/tickwheel/v1/schedule.js";
import { Script, ScriptLanguage } from "../../proto/gen/tickwheel/v1/work.js";
import { durationMs, SECOND, toDuration } from "../../proto/time.js";
import { legacyErrors } from "./errors.js";
import type { Fields } from "./fields.js";
import { BEAN, BLOCK_STRATEGIES, GLUE_TYPES, MISFIRE_POLICIES, ROUTES, wordFor } from "./vocabulary.js";

/** Shown as the handler of a workflow, which has none. */
const WORKFLOW = "(workflow)";

/** A job's definition in XXL-JOB's fields. What it has no word for is shown in a word of ours. */
export function jobFieldsOf(spec: JobSpec) {
  const { script, blockStrategy } = spec;
  return {
    name: spec.name,
    jobDesc: spec.name,
    author: spec.author,
    alarmEmail: spec.alarmEmails.join(","),
    ...scheduleFieldsOf(spec.schedule),
    jobCron: spec.schedule?.cron ?? "",
    misfireStrategy: wordFor(MISFIRE_POLICIES, spec.misfirePolicy),
    executorRouteStrategy: wordFor(ROUTES, spec.route),
    executorHandler: spec.workflow ? WORKFLOW : spec.handler,
    executorParam: spec.param,
    executorBlockStrategy: wordFor(BLOCK_STRATEGIES, blockStrategy) ?? blockStrategy.replace("BLOCK_STRATEGY_", ""),
    executorTimeout: Math.ceil(durationMs(spec.timeout) / SECOND),
    executorFailRetryCount: spec.retry?.count ?? 0,
    glueType: script ? (wordFor(GLUE_TYPES, script.language) ?? script.language) : BEAN,
    glueSource: script?.source ?? "",
    childJobId: spec.childJobIds.join(","),
  };
}

function scheduleFieldsOf(schedule: Schedule | undefined): { scheduleType: string; scheduleConf: string } {
  const { cron, fixedRate, fixedDelay, onceAt } = schedule ?? {};
  const interval = fixedRate ?? fixedDelay;
  if (interval) {
    return { scheduleType: fixedRate ? "FIX_RATE" : "FIX_DELAY", scheduleConf: String(durationMs(interval) / SECOND) };
  }
  return { scheduleType: cron ? "CRON" : onceAt ? "ONCE" : "NONE", scheduleConf: cron ?? onceAt ?? "" };
}

export function newSpec(fields: Fields): JobSpec {
  const script = scriptIn(fields);
  return changedSpec(JobSpec.fromPartial({ script, blockScope: BlockScope.EXECUTOR }), fields);
}

/** Keeps the script, whatever XXL-JOB has no field for, and any value that comes back just as it was shown. */
export function changedSpec(current: JobSpec, fields: Fields): JobSpec {
  const shown = jobFieldsOf(current);
  const asShown = (field: keyof typeof shown): boolean => fields.text(field) === String(shown[field]);
  const sameSchedule = asShown("scheduleType") && asShown("scheduleConf");
  const { timeZone = "", calendar = "", startAt, endAt } = current.schedule ?? {};
  const timeoutSeconds = fields.integer("executorTimeout");
  const timeout = timeoutSeconds > 0 ? toDuration(timeoutSeconds * SECOND) : undefined;
  // 2.2.0 has neither a schedule type nor a misfire strategy.
  const oldest = !fields.has("scheduleType") && !fields.has("misfireStrategy");
  return {
    ...current,
    name: fields.requiredText(fields.either("name", "jobDesc")),
    author: fields.requiredText("author"),
    schedule: sameSchedule
      ? current.schedule
      : { ...scheduleIn(fields, "jobCron"), timeZone, calendar, startAt, endAt },
    handler: handlerIn(fields, current),
    route: fields.word("executorRouteStrategy", ROUTES),
    misfirePolicy: oldest ? current.misfirePolicy : fields.word("misfireStrategy", MISFIRE_POLICIES),
    blockStrategy: asShown("executorBlockStrategy")
      ? current.blockStrategy
      : fields.word("executorBlockStrategy", BLOCK_STRATEGIES),
    timeout: asShown("executorTimeout") ? current.timeout : timeout,
    retry: RetryPolicy.fromPartial({ ...current.retry, count: Math.max(0, fields.integer("executorFailRetryCount")) }),
    param: fields.text("executorParam"),
    alarmEmails: fields.list("alarmEmail"),
    childJobIds: fields.has("childJobId") ? fields.integers("childJobId") : current.childJobIds,
  };
}

function handlerIn(fields: Fields, { script, workflow }: JobSpec): string {
  if (workflow && ![WORKFLOW, ""].includes(fields.text("executorHandler"))) {
    const expected = `"${WORKFLOW}" or empty, since this job is a workflow`;
    throw legacyErrors.ARGUMENT_MALFORMED({ field: "executorHandler", expected });
  }
  return script || workflow ? "" : fields.requiredText("executorHandler");
}

type ScheduleKind = Pick<Schedule, "cron" | "fixedRate">;

const SCHEDULE_TYPES = new Map<string, (fields: Fields) => ScheduleKind>([
  ["NONE", () => ({})],
  ["CRON", (fields) => ({ cron: fields.requiredText("scheduleConf") })],
  ["FIX_RATE", (fields) => ({ fixedRate: toDuration(fields.integer("scheduleConf") * SECOND) })],
]);

/** `cronField` is where 2.2.0 has the expression. */
export function scheduleIn(fields: Fields, cronField: string): ScheduleKind {
  if (!fields.has("scheduleType") && fields.has(cronField)) return { cron: fields.requiredText(cronField) };
  return fields.word("scheduleType", SCHEDULE_TYPES)(fields);
}

function scriptIn(fields: Fields): Script | undefined {
  const language = fields.word("glueType", new Map([[BEAN, null], ...GLUE_TYPES]));
  return language ? scriptOf(language, fields) : undefined;
}

export function scriptOf(language: ScriptLanguage, fields: Fields): Script {
  // XXL-JOB lets a job be made first and its code be written later.
  const source = fields.text("glueSource") || "\n";
  // A shell takes the CR of a form's line ends for part of the command.
  return Script.fromPartial({
    language,
    source: language === ScriptLanguage.SHELL ? source.replaceAll("\r", "") : source,
  });
}
