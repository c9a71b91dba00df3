import { randomUUID } from "node:crypto";
import { DAY, MINUTE, SECOND } from "../proto/time.js";
import { VERSION } from "../proto/version.js";
import { createAccess } from "./access/access.js";
import type { Admin, AdminOptions } from "./admin-contract.js";
import { alarmHandlers } from "./alarms/alarm-service.js";
import { AlarmSender } from "./alarms/sender.js";
import { Api } from "./api/api.js";
import type { AllHandlers } from "./api/call.js";
import { GrpcServer } from "./api/grpc-server.js";
import { Peers } from "./api/peers.js";
import { ClusterSecret } from "./base/secret.js";
import type { Service } from "./base/service.js";
import { calendarHandlers } from "./calendars/calendar-handlers.js";
import { Calendars } from "./calendars/calendars.js";
import { clusterHandlers } from "./cluster/cluster-handlers.js";
import { DatabaseClock } from "./cluster/database-clock.js";
import { Ownership } from "./cluster/ownership.js";
import { PeerWatch } from "./cluster/peer-watch.js";
import { settleTimeZone } from "./cluster/time-zone.js";
import { executorHandlers } from "./executors/executor-handlers.js";
import { executorSideHandlers } from "./executors/executor-side-handlers.js";
import { flowHandlers } from "./flows/flow-handlers.js";
import { History } from "./history/history.js";
import { Retention } from "./history/retention.js";
import { definitionHandlers } from "./jobs/definitions/handlers.js";
import { jobHandlers } from "./jobs/job-handlers.js";
import { JobLocks } from "./jobs/job-locks.js";
import { Requests } from "./jobs/requests.js";
import type { Sources } from "./metrics/sources.js";
import { Tally } from "./metrics/tally.js";
import { runHandlers } from "./runs/run-handlers.js";
import { Tracing } from "./runs/tracing.js";
import { Triggers } from "./runs/triggers.js";

/** Wires an admin's parts together. Whoever opened the database closes it, after `stop`. */
export function createAdmin(options: AdminOptions): Admin {
  const { database, log, tls } = options;
  const clock = new DatabaseClock(options.clock);
  const surroundings = { clock, log };
  const secret = new ClusterSecret(options.secret, options.otherSecret);
  const access = createAccess({ ...surroundings, database, secret, adminPassword: options.adminPassword });
  const { apps } = access;
  let zone = "";
  let stage: "starting" | "running" | "stopping" = "starting";

  const calendars = new Calendars(database);
  const tally = new Tally();
  const peers = new Peers(secret, tls?.source);
  const peerWatch = new PeerWatch(surroundings, peers, () => ownership.view.peers());
  const ownership: Ownership = new Ownership(
    {
      ...surroundings,
      database,
      secret,
      directory: apps,
      calendars,
      tally,
      httpLinks: options.httpLinks,
      tracing: options.openTelemetry && new Tracing(options.openTelemetry),
      executorLeaseMs: options.executorLeaseMs ?? 30 * SECOND,
      httpLostAfterMs: options.httpLostAfterMs ?? 10 * MINUTE,
      nudgePeers: (inboxOnly) => peerWatch.nudge(inboxOnly),
    },
    { id: randomUUID(), address: "", version: VERSION, started_at: 0 },
  );

  const history = new History({ ...surroundings, database, apps });
  const requests = new Requests(database, clock);
  const triggers = new Triggers(ownership, requests, history);
  const timeZone = (): string => zone;
  const locks = new JobLocks(database);
  const sources: Sources = {
    tally,
    ownership,
    database,
    peers,
    clock,
    machineClock: options.clock,
    tls: tls?.source,
    whyNotReady,
  };
  const handlers: AllHandlers = {
    ...access.handlers,
    ...executorSideHandlers(ownership),
    alarm: alarmHandlers({ clock, database, clusterSecret: secret }),
    calendar: calendarHandlers({ database, clock, timeZone, announce: announceCalendars }),
    cluster: clusterHandlers(sources, timeZone),
    definition: definitionHandlers({ database, clock, apps, calendars, ownership, locks, timeZone }),
    executor: executorHandlers(ownership, triggers, history),
    flow: flowHandlers({ database, clock, apps, ownership, requests, history }),
    job: jobHandlers({ database, clock, apps, calendars, ownership, locks, requests, triggers, timeZone }),
    run: runHandlers(ownership, triggers, history),
  };
  const api = new Api({
    ...surroundings,
    handlers,
    owners: ownership,
    peers,
    access,
    database,
    limits: options.limits,
  });

  async function announceCalendars(): Promise<void> {
    peerWatch.nudge();
    await ownership.term.calendarFollower.catchUp();
  }

  function whyNotReady(): string | undefined {
    if (stage !== "running") return `This admin is ${stage}.`;
    if (ownership.outage) return `The database is not available (${ownership.outage.message}).`;
    return ownership.leased ? peerWatch.whyNotReady() : "The database has not confirmed this admin's lease.";
  }

  const grpc = new GrpcServer({
    ...surroundings,
    api,
    peers,
    host: options.host,
    port: options.grpcPort,
    whyNotReady,
    tls,
  });
  const chores: Service[] = [
    new AlarmSender(surroundings, database, secret),
    new Retention({ ...surroundings, database, retentionMs: options.retentionMs ?? 30 * DAY }),
  ];

  async function stop(): Promise<void> {
    stage = "stopping";
    // The partitions go first, and the other admins hear of it at once, so that the handover is short.
    await ownership.stop();
    await Promise.all([peerWatch, grpc, ...chores].map((service) => service.stop()));
    await access.stop();
    peers.close();
  }

  return {
    get grpcAddress() {
      return grpc.address;
    },
    get timeZone() {
      return zone;
    },
    get generatedPassword() {
      return access.generatedPassword;
    },
    as: (credentials) => api.as(credentials),
    appsToReportTo: (credentials, runIds) => api.appsToReportTo(credentials, runIds),
    knows: (credentials) => api.knows(credentials),
    requireCredential: (credentials) => api.requireCredential(credentials),
    metrics: async () => (await import("./metrics/prometheus.js")).scrape(sources),
    whyNotReady,
    async start() {
      try {
        // What can fail for a wrong setting comes before the first password is made up.
        clock.set(await clock.sample(database));
        await grpc.start();
        zone = await settleTimeZone(database, options.timeZone, log);
        await access.start();
        ownership.self.address = options.advertise ?? grpc.address;
        await ownership.start();
        for (const service of [peerWatch, ...chores]) await service.start();
        stage = "running";
      } catch (error) {
        await stop();
        throw error;
      }
    },
    stop,
  };
}
