import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Job, Step } from "../../proto/gen/tickwheel/v1/job.js";
import { api } from "../api/client.js";
import type { Box, Line } from "../graph/shapes.js";
import { CONDITIONS } from "../words/flows.js";
import { t } from "../words/language.js";

export function linesOf(steps: Step[]): Line[] {
  return steps.flatMap(({ name, after }) =>
    after.map(({ step, on }) => ({
      from: step,
      to: name,
      description: `${step} → ${name}, ${CONDITIONS[on]}`,
      label: on === "CONDITION_SUCCESS" ? undefined : CONDITIONS[on],
      tone: on === "CONDITION_FAILURE" ? "bad" : undefined,
    })),
  );
}

export function describeJob(id: number, app: string | undefined, name: string | undefined): string {
  return name ? `${name} · ${app}` : t(`Job ${id}: deleted or hidden`, `任务 ${id}：已删除或无权查看`);
}

/** Null stands for a job that is deleted or hidden, and undefined for one that is not known yet. */
export type StepJobs = (id: number) => Job | null | undefined;

export function useStepJobs(steps: Step[]): StepJobs {
  const [known] = useState(() => new Map<number, Job | null>());
  const ids = [...new Set(steps.map(({ jobId }) => jobId))].filter((id) => !known.has(id));
  const { data } = useQuery({
    queryKey: ["step jobs", ids],
    queryFn: () => api.job.listJobs({ ids, pageSize: ids.length }),
    enabled: ids.length > 0,
    gcTime: 0,
  });
  for (const id of data ? ids : []) known.set(id, data?.jobs.find((job) => job.id === id) ?? null);
  return (id) => known.get(id);
}

export function boxesOf(steps: Step[], jobOf: StepJobs): Box[] {
  return steps.map(({ name, jobId }) => {
    const job = jobOf(jobId);
    const note = job === undefined ? `${t("Job", "任务")} ${jobId}` : describeJob(jobId, job?.app, job?.spec?.name);
    return { id: name, note, tone: job === null ? "warn" : undefined };
  });
}
