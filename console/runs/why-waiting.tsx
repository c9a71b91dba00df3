import type { ReactNode } from "react";
import type { Executor } from "../../proto/gen/tickwheel/v1/executor.js";
import type { JobSpec } from "../../proto/gen/tickwheel/v1/job.js";
import type { Run } from "../../proto/gen/tickwheel/v1/run.js";
import { api } from "../api/client.js";
import { useCall } from "../api/queries.js";
import { To } from "../ui/links.js";
import { t } from "../words/language.js";

/** What the app's executors lack, for a run that waits for one. */
export function WhyWaiting({ run: { app, jobId } }: { run: Run }): ReactNode {
  const spec = useCall(api.job.getJob, { id: jobId }, { every: 5 }).data?.job?.spec;
  const executors = useCall(api.executor.listExecutors, { app }, { every: 3 }).data?.executors;
  if (!spec || !executors) return null;
  return (
    <p style={{ margin: 0 }}>
      {lack(spec, executors)} <To to={`/apps/${app}`}>{t("See the executors", "查看执行器")}</To>
    </p>
  );
}

function lack({ handler, script, labels }: JobSpec, executors: Executor[]): string {
  if (!executors.length) return t("The app has no executor.", "此应用没有执行器。");
  const able = executors.filter(
    ({ kind, handlers, acceptsScripts }) =>
      kind !== "EXECUTOR_KIND_STREAM" || (script ? acceptsScripts : handlers.includes(handler)),
  );
  if (!able.length && script) return t("No executor accepts scripts.", "没有执行器接受脚本。");
  if (!able.length) return t(`No executor has the handler ${handler}.`, `没有执行器提供处理器 ${handler}。`);
  return (
    lackOfLabels(labels, able) ??
    t("Those that could run it are full, draining or reconnecting.", "能运行它的执行器已满、排空中或重连中。")
  );
}

function lackOfLabels(labels: string[], executors: Executor[]): string | undefined {
  if (executors.some((executor) => labels.every((label) => executor.labels.includes(label)))) return undefined;
  const missing = labels.filter((label) => !executors.some((executor) => executor.labels.includes(label))).join(", ");
  const all = labels.join(", ");
  return missing
    ? t(`No executor for this job has the label ${missing}.`, `能运行此任务的执行器都没有标签 ${missing}。`)
    : t(`No one executor for this job has all of ${all}.`, `能运行此任务的执行器中，没有一个同时具备 ${all}。`);
}
