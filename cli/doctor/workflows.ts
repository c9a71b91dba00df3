import type { BrokenWorkflow } from "../../proto/gen/tickwheel/v1/cluster.js";
import type { Finding } from "./finding.js";

export function stepJobDeleted({ app, jobId, step }: BrokenWorkflow): Finding {
  return {
    severity: "problem",
    reason: "STEP_JOB_DELETED",
    subject: app,
    message: `The step "${step}" of job ${jobId} fails at its turn, since its job has been deleted.`,
    fix: `Give the step another job, or take it out: "tickwheel job show ${jobId}" has the steps.`,
  };
}
