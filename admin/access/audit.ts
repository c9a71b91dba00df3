import { hostname } from "node:os";
import type { AuditRow } from "../../sql/tables/access.js";
import type { Call } from "../api/call.js";

export interface Change {
  /** What was changed, for people: a job's, app's or user's name. */
  subject: string;
  /** Default: the call's app. */
  appId?: number;
  jobId?: number;
  /** Must hold no secret. The row keeps only the top-level fields that differ. */
  before?: object;
  after?: object;
}

/** Every change passes here, and stores the row in the transaction that makes it. */
export function auditRow(call: Call, at: number, change: Change): AuditRow {
  const who = { actor: call.caller.name, source: call.credentials.address };
  return { at, ...who, action: call.method.name, ...describe(change, call.app?.id) };
}

/** For a command that works on the database itself, and so has no call. */
export function localAuditRow(tool: string, action: string, at: number, change: Change): AuditRow {
  return { at, actor: `local:${tool}`, source: hostname(), action, ...describe(change) };
}

function describe(
  { subject, appId, jobId = 0, before = {}, after = {} }: Change,
  callAppId = 0,
): Pick<AuditRow, "app_id" | "job_id" | "subject" | "changes"> {
  const [old, current] = [before as Record<string, unknown>, after as Record<string, unknown>];
  const changes: Record<string, { before: unknown; after: unknown }> = Object.create(null);
  for (const field of new Set([...Object.keys(old), ...Object.keys(current)])) {
    if (differs(old[field], current[field])) changes[field] = { before: old[field], after: current[field] };
  }
  return { app_id: appId ?? callAppId, job_id: jobId, subject, changes: JSON.stringify(changes) };
}

function differs(before: unknown, after: unknown): boolean {
  if (before === after) return false;
  return before === undefined || after === undefined || JSON.stringify(before) !== JSON.stringify(after);
}
