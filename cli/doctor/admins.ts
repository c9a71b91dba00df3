import type { AdminReport } from "../../proto/gen/tickwheel/v1/cluster.js";
import { SECOND } from "../../proto/time.js";
import { formatDuration } from "../durations.js";
import { counted } from "../values.js";
import type { Check, Finding } from "./finding.js";

const TOLERATED_SKEW_MS = SECOND;

export function checkAdmins(admins: AdminReport[]): Check {
  const findings = admins
    .filter(({ problem }) => problem)
    .map(
      ({ address, problem }): Finding => ({
        severity: "problem",
        reason: "ADMIN_NOT_READY",
        subject: address,
        message: `The admin at ${address} is not ready. ${problem}`,
        fix: "Read its log, and check that the admins reach the database and each other's --advertise addresses.",
      }),
    );
  return { name: "admins", looked: counted(admins.length, "admin"), findings };
}

export function checkClocks(admins: AdminReport[]): Check {
  const findings = admins
    .filter(({ clockSkewMs }) => Math.abs(clockSkewMs) > TOLERATED_SKEW_MS)
    .map(({ address, clockSkewMs: skew }): Finding => {
      const distance = `${formatDuration(Math.round(Math.abs(skew) / 100) * 100)} ${skew > 0 ? "ahead of" : "behind"}`;
      return {
        severity: "warning",
        reason: "CLOCK_SKEW",
        subject: address,
        message: `The clock of the admin at ${address} is ${distance} the database's, by which jobs fire.`,
        fix: "Run NTP on the database's machine and on the admin's.",
      };
    });
  return { name: "clocks", looked: `${counted(admins.length, "admin")} against the database`, findings };
}
