// What a file or a flag may say in one line, in place of fields.
import { Condition, type Edge } from "../../proto/gen/tickwheel/v1/job.js";
import { enumValue, enumWord, listOf } from "../values.js";

export interface ShortStep {
  name: string;
  job: string;
  after: Edge[];
}

export const STEP_FORM = "[name=]job [after step [on failure|either], …]";

/** "key" or "other-app/key" */
export function readReference(text: string): { app: string; key: string } {
  const slash = text.indexOf("/");
  return { app: text.slice(0, Math.max(slash, 0)), key: text.slice(slash + 1) };
}

/** "load" or "load on failure" */
export function readEdge(text: string): Edge {
  const [step = "", on, condition, ...rest] = text.trim().split(/\s+/);
  if (on === undefined) return { step, on: Condition.UNSPECIFIED };
  if (on.toLowerCase() !== "on" || !condition || rest.length)
    throw new Error('Name a parent as "step", "step on failure" or "step on either", with commas between parents.');
  return { step, on: enumValue(Condition)(condition) };
}

export function edgeText({ step, on }: Edge): string {
  return on === Condition.FAILURE || on === Condition.EITHER ? `${step} on ${enumWord(Condition, on)}` : step;
}

/** As in STEP_FORM. The name is empty if it is left out. */
export function readStep(text: string): ShortStep {
  const [head = "", parents, ...rest] = text.split(/\safter(?:\s|$)/i);
  const equals = head.indexOf("=");
  const step = { name: head.slice(0, Math.max(equals, 0)).trim(), job: head.slice(equals + 1).trim() };
  const after = listOf(readEdge)(parents ?? "");
  if (!step.job || rest.length || (parents !== undefined && !after.length))
    throw new Error(`Write a step as "${STEP_FORM}".`);
  return { ...step, after };
}
