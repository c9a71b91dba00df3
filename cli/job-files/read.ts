import { isSeq } from "yaml";
import { TickwheelError } from "../../proto/errors.js";
import { JobDefinition, StepDefinition } from "../../proto/gen/tickwheel/v1/definition.js";
import { JobSpec } from "../../proto/gen/tickwheel/v1/job.js";
import { Reader, type Values } from "./reader.js";
import { FILE, JOB } from "./shape.js";
import { Source } from "./source.js";

/** The jobs that a file defines. It checks their form; the admin checks what they say. */
export class JobFile {
  readonly app: string;
  readonly jobs: JobDefinition[];
  readonly #source: Source;

  constructor(name: string, text: string) {
    const source = new Source(name, text);
    this.#source = source;
    const { root } = source;
    const { app = "", jobs } = root && !isSeq(root) ? new Reader(source).fields(root, FILE, []) : ({} as Values);
    // With --prune, a file that was cut short or left empty must not mean "no jobs".
    if (!jobs) throw source.errorAbout(["jobs"], 'A job file needs a list under "jobs:", or "jobs: []" for none.');
    this.app = app as string;
    this.jobs = (jobs as Values[]).map((job) => ({ ...JobDefinition.create(job), spec: JobSpec.create(job) }));
  }

  /** The admin's refusal of one of the jobs, with its place in the file. Any other error stays as it is. */
  locate(error: unknown): unknown {
    if (!(error instanceof TickwheelError) || !(Number(error.params.index) >= 0)) return error;
    const { index, field = error.params.needs === "editScripts" ? "script" : "" } = error.params;
    const named = /^NO_(SCHEDULE|TIME_AHEAD)$/.test(error.reason) ? "schedule" : String(field);
    const steps = named.replace("child_job_ids", "children").split(".").filter(Boolean);
    const path = ["jobs", Number(index), ...steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step))];
    const { message, params } = this.#source.errorAbout(path, error.message);
    return new TickwheelError(error.code, error.reason, message, { ...error.params, ...params });
  }
}

/** A file that has only a workflow's steps: the list, with or without "steps:" above it. */
export function readStepFile(name: string, text: string): StepDefinition[] {
  const source = new Source(name, text);
  const { root } = source;
  const fields = JOB.fields.filter((field) => field.name === "steps");
  const reader = new Reader(source);
  const steps = isSeq(root)
    ? fields.flatMap(({ shape }) => reader.value(root, shape, ["steps"]))
    : root && reader.fields(root, { kind: "object", fields }, []).steps;
  if (!Array.isArray(steps) || !steps.length) throw source.errorAbout(["steps"], "This file needs a list of steps.");
  const jobless = steps.findIndex(({ job }) => !job);
  if (jobless >= 0) throw source.errorAbout(isSeq(root) ? [jobless] : ["steps", jobless], 'This step needs a "job:".');
  return steps.map((step) => StepDefinition.create(step));
}
