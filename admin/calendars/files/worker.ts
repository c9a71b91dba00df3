import { parentPort, workerData } from "node:worker_threads";
import { TickwheelError } from "../../../proto/errors.js";
import type { ParseCalendarResponse } from "../../../proto/gen/tickwheel/v1/calendar.js";
import { readCalendarFile } from "./read.js";

export type Answer = ParseCalendarResponse | Pick<TickwheelError, "code" | "reason" | "message" | "params">;

function answer(): Answer {
  try {
    return readCalendarFile(workerData);
  } catch (error) {
    if (!(error instanceof TickwheelError)) throw error;
    return { code: error.code, reason: error.reason, message: error.message, params: error.params };
  }
}

parentPort?.postMessage(answer());
