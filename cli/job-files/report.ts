import { defaultStepName } from "../../proto/definitions.js";
import {
  type ApplyJobsResponse,
  type JobChange,
  JobChangeKind,
  type JobDefinition,
} from "../../proto/gen/tickwheel/v1/definition.js";
import { JobState } from "../../proto/gen/tickwheel/v1/job.js";
import { printableLine } from "../printable.js";
import { seemsSecret } from "./secrets.js";
import { type Written, written } from "./write.js";

const { CREATE, UPDATE, DELETE } = JobChangeKind;
const MARKS: Record<string, string> = { [CREATE]: "+", [UPDATE]: "~", [DELETE]: "-" };
const STATES: Record<string, string> = {
  [JobState.STARTED]: ": started",
  [JobState.STOPPED]: ": not started",
  [JobState.FINISHED]: ": no time ahead",
  [JobState.SET_ASIDE]: ": set aside",
};

/** A line for each changed job, with its changed fields where the response has them, and the totals. */
export function report({ changes, unchanged }: ApplyJobsResponse, dryRun: boolean): string {
  const [created, updated, deleted] = [CREATE, UPDATE, DELETE].map(
    (kind) => changes.filter((change) => change.kind === kind).length,
  );
  const totals = dryRun
    ? `Would create ${created}, update ${updated} and delete ${deleted}; ${unchanged} unchanged. Nothing was changed.`
    : `Created ${created}, updated ${updated} and deleted ${deleted}; ${unchanged} unchanged.`;
  return [...changes.flatMap(linesOf).map(printableLine), totals].join("\n");
}

function linesOf({ kind, jobId, key, name, state, before, after }: JobChange): string[] {
  const heading = `${MARKS[kind]} ${key || name}${jobId ? ` (job ${jobId})` : ""}${STATES[state] ?? ""}`;
  if (!after) return [heading];
  const [was, is] = [flat(before), flat(after)];
  const fields = [...new Set([...was.keys(), ...is.keys()])].filter((field) => was.get(field) !== is.get(field));
  return [heading, ...fields.flatMap((field) => difference(field, was.get(field), is.get(field)))];
}

/** By paths such as "schedule.cron" and "steps.load.after". */
function flat(job: JobDefinition | undefined): Map<string, string> {
  const entries = (fields: Written, prefix: string): [string, string][] =>
    Object.entries(fields).flatMap(([name, value]): [string, string][] => {
      if (typeof value !== "object") return [[prefix + name, String(value)]];
      return Array.isArray(value)
        ? [[prefix + name, JSON.stringify(value)]]
        : entries(value as Written, `${prefix}${name}.`);
    });
  if (!job) return new Map();
  const { steps = [], ...fields } = written(job);
  const names = job.steps.map(({ name, job }) => name || defaultStepName(job));
  const byName = Object.fromEntries((steps as Written[]).map((step, index) => [names[index], { ...step, name: {} }]));
  return new Map(entries({ ...fields, steps: byName, id: {} }, ""));
}

/** Of a text with several lines, those from the first difference to the last. */
function difference(field: string, was: string | undefined, is: string | undefined): string[] {
  if (/(^|\.)param$/.test(field) && [was, is].some((param) => param && seemsSecret(param)))
    return [`    ~ ${field}: (not shown, as it seems to hold a secret)`];
  const [old, now] = [was?.split("\n") ?? [], is?.split("\n") ?? []];
  if (old.length <= 1 && now.length <= 1)
    return [...old.map((line) => `    - ${field}: ${line}`), ...now.map((line) => `    + ${field}: ${line}`)];
  const shorter = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const marked = (mark: string, lines: string[]): string[] =>
    lines.slice(head, lines.length - tail).map((line) => `      ${mark} ${line}`);
  return [`    ~ ${field}, from line ${head + 1}:`, ...marked("-", old), ...marked("+", now)];
}
