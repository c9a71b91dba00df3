import type { ErrorDetail } from "../../proto/gen/tickwheel/v1/error.js";
import { inChinese } from "../words/errors-zh.js";
import { t } from "../words/language.js";

/** Its message is in the viewer's language. */
export class ApiError extends Error {
  readonly code: string;
  readonly reason: string;
  /** The form field at fault: "spec.retry.count" is "retryCount". */
  readonly field: string;

  constructor({ code, reason, message, params = {} }: ErrorDetail) {
    super(t(message, inChinese(reason, params) ?? message));
    this.code = code;
    this.reason = reason;
    this.field = (params.field ?? FIELD_BY_REASON[reason] ?? "")
      .replace(/^(spec|token)\./, "")
      .replace(/[._](\w)/g, (_, letter: string) => letter.toUpperCase());
  }
}

const FIELD_BY_REASON: Record<string, string> = {
  APP_REQUIRED: "app",
  APP_EXISTS: "name",
  CALENDAR_NAME_TAKEN: "name",
  CALENDAR_UNKNOWN: "scheduleCalendar",
  USER_EXISTS: "name",
  ALARM_CHANNEL_EXISTS: "name",
  CURRENT_PASSWORD_WRONG: "currentPassword",
};

export function unreachable(): never {
  const message = t(
    "The server cannot be reached: check that it is running, and your connection.",
    "无法连接服务器：请检查服务是否在运行，以及网络是否正常。",
  );
  throw new ApiError({ code: "UNAVAILABLE", reason: "UNREACHABLE", message, params: {} });
}

export function hasReason(error: unknown, ...reasons: string[]): boolean {
  return error instanceof ApiError && reasons.includes(error.reason);
}

export function isPassing(error: unknown): boolean {
  return (error instanceof ApiError && error.code === "UNAVAILABLE") || hasReason(error, "RIGHTS_CHANGED");
}
