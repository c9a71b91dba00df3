import type { FieldChange } from "../../proto/gen/tickwheel/v1/audit.js";

export function linesOfChange({ field, before, after }: FieldChange): string[] {
  if (field !== "workflow") return [`${field}: ${before && `${before} → `}${after || "–"}`];
  // A workflow may have 1,000 steps, so only those that differ are shown.
  const [old, current] = [stepsOf(before), stepsOf(after)];
  const only = (these: Set<string>, others: Set<string>, sign: string): string[] =>
    [...these].filter((step) => !others.has(step)).map((step) => `${field}: ${sign} ${step}`);
  return [...only(old, current, "−"), ...only(current, old, "+")];
}

function stepsOf(json: string): Set<string> {
  const steps: unknown[] = JSON.parse(json || "{}")?.steps ?? [];
  return new Set(steps.map((step) => JSON.stringify(step)));
}
