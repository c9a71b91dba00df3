import type { Logger } from "pino";
import { type Admin, type AdminOptions, createAdmin, systemClock } from "../../admin/index.js";
import { Gateway } from "../../gateway/gateway.js";
import { httpLinks } from "../../gateway/xxl-job/index.js";
import { openDatabase } from "../../sql/database.js";
import type { Teardown } from "./lifetime.js";
import { keptSecret } from "./secret.js";
import type { ServeSettings } from "./settings.js";
import { startTls } from "./tls.js";

export type ServerSettings = Omit<ServeSettings, "logLevel" | "logFormat">;

export interface Secrets {
  /** Default: the one kept in the data folder. */
  secret?: string;
  otherSecret?: string;
  /** Asked for once the data folder is held. */
  adminPassword(): string | undefined;
}

/** What the process around the server gives it. */
export interface Host {
  log: Logger;
  teardown: Teardown;
  openTelemetry?: AdminOptions["openTelemetry"];
  showPassword?(password: string): void;
}

export interface Server {
  admin: Admin;
  httpUrl: string;
}

/** Wires the database, the admin and the gateway together, and starts them. */
export async function startServer(settings: ServerSettings, secrets: Secrets, host: Host): Promise<Server> {
  const { log, teardown } = host;
  const surroundings = { clock: systemClock, log };
  const tls = startTls(settings, surroundings, teardown);
  const database = await openDatabase({ url: settings.database, directory: settings.data });
  teardown.add(() => database.close());
  const admin = createAdmin({
    ...surroundings,
    database,
    secret: secrets.secret ?? keptSecret(settings.data),
    otherSecret: secrets.otherSecret,
    adminPassword: secrets.adminPassword(),
    host: settings.host,
    grpcPort: settings.grpcPort,
    tls: tls.grpc,
    advertise: settings.advertise,
    timeZone: settings.timeZone,
    httpLinks: httpLinks(tls.towardExecutors),
    openTelemetry: host.openTelemetry,
    executorLeaseMs: settings.executorLease,
    httpLostAfterMs: settings.httpLostAfter,
    retentionMs: settings.retention,
    limits: { callsPerSecond: settings.maxCallsPerSecond, streams: settings.maxStreams },
  });
  // The port is taken before the admin takes any work, and answers HTTP executors' results until the admin has stopped.
  const gateway = new Gateway({
    ...surroundings,
    admin,
    host: settings.host,
    port: settings.httpPort,
    tls: tls.http,
    xxlJobRateLimit: settings.xxlJobRateLimit,
  });
  teardown.add(() => gateway.stop());
  await gateway.start();
  teardown.add(() => admin.stop());
  try {
    await admin.start();
  } finally {
    // Even a start that fails may have stored it.
    if (admin.generatedPassword) host.showPassword?.(admin.generatedPassword);
  }
  return { admin, httpUrl: gateway.url };
}
