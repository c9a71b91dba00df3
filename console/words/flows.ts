import type { TaskState } from "../../proto/gen/tickwheel/v1/flow.js";
import type { Condition } from "../../proto/gen/tickwheel/v1/job.js";
import type { FlowKind, Run } from "../../proto/gen/tickwheel/v1/run.js";
import type { Tone } from "../ui/status.js";
import { t } from "./language.js";
import type { WordsFor } from "./runs.js";

export const FLOW_KINDS: WordsFor<FlowKind> = {
  FLOW_KIND_WORKFLOW: t("Workflow", "工作流"),
  FLOW_KIND_MAP_REDUCE: t("Map-reduce", "MapReduce"),
  FLOW_KIND_BACKFILL: t("Backfill", "补跑"),
};

export const TASK_STATES: WordsFor<TaskState, [string, Tone]> = {
  TASK_STATE_PENDING: [t("Not started", "未开始"), "quiet"],
  TASK_STATE_RUNNING: [t("Under way", "进行中"), "busy"],
  TASK_STATE_SUCCEEDED: [t("Succeeded", "成功"), "good"],
  TASK_STATE_FAILED: [t("Failed", "失败"), "bad"],
  TASK_STATE_CANCELLED: [t("Cancelled", "已取消"), "warn"],
  TASK_STATE_SKIPPED: [t("Skipped", "已跳过"), "quiet"],
};

export const CONDITIONS: WordsFor<Condition> = {
  CONDITION_SUCCESS: t("on success", "成功后"),
  CONDITION_FAILURE: t("on failure", "失败后"),
  CONDITION_EITHER: t("either way", "无论成败"),
};

export function countSteps(count: number): string {
  return t(count === 1 ? "1 step" : `${count} steps`, `${count} 个步骤`);
}

const SUMMARIES: [RegExp, string][] = [
  [/^Failed steps: (.*)\.$/, "失败的步骤：$1。"],
  [/^Failed steps that were handled: (.*)\.$/, "已处理的失败步骤：$1。"],
  [/^(\d+) of (\d+) items failed\.$/, "$2 项中有 $1 项失败。"],
  [/^(\d+) of (\d+) times failed\.$/, "$2 次中有 $1 次失败。"],
];

/** A coordinating run's message is the admin's own summary, which is stored in English. */
export function messageOf({ coordinates, message }: Run): string {
  const found = coordinates && SUMMARIES.find(([pattern]) => pattern.test(message));
  return found ? t(message, message.replace(...found)) : message;
}
