import { createHash } from "node:crypto";
import { homedir, hostname } from "node:os";
import { join, resolve } from "node:path";
import { DAY, SECOND } from "../proto/time.js";
import { errors } from "./errors.js";
import type { AdminAccess } from "./link/channel.js";
import type { ExecutorOptions, Logger } from "./types.js";

/** The ids of this many runs still fit in one message. */
export const MAX_HELD_RUNS = 500_000;

export interface Settings {
  access: AdminAccess;
  name: string;
  labels: string[];
  capacity: number;
  /** This app's own folder. */
  folder: string;
  logRetentionDays: number;
  logger: Logger;
  scripts: boolean;
  gracePeriodMs: number;
  handleSignals: boolean;
}

const stderrLogger: Logger = {
  info: (_fields, message) => console.error("tickwheel: %s", message),
  warn: (_fields, message) => console.error("tickwheel: warning: %s", message),
};

/** Checks the options and fills in the defaults. */
export function settingsOf(options: ExecutorOptions, env: NodeJS.ProcessEnv = process.env): Settings {
  const addresses = parseAddresses(options.admin ?? (env.TICKWHEEL_ADMIN || "localhost:7070"));
  const app = headerValue("app", options.app ?? env.TICKWHEEL_APP);
  const token = headerValue("token", options.token ?? env.TICKWHEEL_TOKEN);
  if (!app) throw errors.EXECUTOR_APP_MISSING();
  if (!token && !options.tls?.cert) throw errors.EXECUTOR_TOKEN_MISSING();
  return {
    access: { addresses, app, token, tls: options.tls },
    name: checkName("name", options.name ?? hostname()),
    labels: [options.labels ?? env.TICKWHEEL_LABELS ?? []]
      .flat()
      .flatMap((list) => list.split(",").filter((label) => label.trim())),
    capacity: wholeNumber("capacity", options.capacity ?? MAX_HELD_RUNS, 1, MAX_HELD_RUNS),
    folder: resolve(options.dataDir || defaultDataDir(addresses, env), `app-${encodeURIComponent(app)}`),
    logRetentionDays: wholeNumber("logRetentionDays", options.logRetentionDays ?? 30, 1, 36_500),
    logger: options.logger ?? stderrLogger,
    scripts: options.scripts === true,
    gracePeriodMs: wholeNumber("gracePeriodMs", options.gracePeriodMs ?? 20 * SECOND, 0, 7 * DAY),
    handleSignals: options.handleSignals !== false,
  };
}

export function checkName(field: string, name: string): string {
  const trimmed = typeof name === "string" ? name.trim() : "";
  if (trimmed && trimmed.length <= 255) return trimmed;
  throw errors.EXECUTOR_OPTION_INVALID({ field, expected: "1 to 255 characters" });
}

export function wholeNumber(field: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw errors.EXECUTOR_OPTION_INVALID({ field, expected: `a whole number from ${min} to ${max}` });
}

function headerValue(field: string, value = ""): string {
  if (/^[ -~]*$/.test(value.trim())) return value.trim();
  throw errors.EXECUTOR_OPTION_INVALID({ field, expected: "one line of ASCII characters" });
}

export function parseAddresses(admin: string | readonly string[]): string[] {
  const typed = [admin].flat().flatMap((list) => list.split(/[,\s]+/).filter(Boolean));
  if (typed.length === 0) throw errors.ADMIN_ADDRESS_INVALID({ address: "" });
  const addresses = typed.map((address) => {
    const [, host, port = "7070"] = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?$/i.exec(address) ?? [];
    if (!host || Number(port) < 1 || Number(port) > 65_535) throw errors.ADMIN_ADDRESS_INVALID({ address });
    return `${host.toLowerCase()}:${Number(port)}`;
  });
  return [...new Set(addresses)];
}

/** Named after the admins, so that one cluster's results never go to another that has an app of the same name. */
function defaultDataDir(addresses: string[], env: NodeJS.ProcessEnv): string {
  const cluster = createHash("sha256").update(addresses.toSorted().join()).digest("hex").slice(0, 12);
  return join(env.XDG_STATE_HOME || join(home(), ".local", "state"), "tickwheel", `executor-${cluster}`);
}

function home(): string {
  try {
    return homedir();
  } catch {
    // A container may run under a user id that has no home.
    return ".";
  }
}
