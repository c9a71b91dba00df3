import type { MethodsOf, RequestOf, ServiceKey } from "../../proto/services.js";
import type { AppRight } from "./caller.js";

/** The request's way of naming an app. With all empty, it is the app of the caller's token. */
export interface Subject {
  app?: string;
  appId?: number;
  jobId?: number;
  runId?: number;
}

export interface Rule<Request = never> {
  /** A right in the subject's app, or a kind of caller. A "login" is a user who is not using an API token. */
  needs: AppRight | "nothing" | "anyCredential" | "user" | "login" | "administrator" | "anotherAdmin";
  /** Every part that is set must pass, and all must name the same app. */
  on?: (request: Request) => Subject;
  /**
   * The request may name a job that has been deleted, or no app. It then needs the right in some app, or the kind of
   * caller given here, and the handler keeps to `caller.visibleAppIds`.
   */
  acrossApps?: true | "administrator";
  /** It runs on the admin that owns the subject's app. */
  atOwner?: true;
  /** It takes a turn of its app's share of reads, as does every "view" that is not `atOwner`. A stream takes one for each read. */
  searches?: true;
  /** It ends each wait for a run, so as many may wait for a turn as there may be streams. */
  followsStreams?: true;
  /** Whether this request may come without a token, from one of the app's `tokenless_networks`. */
  tokenless?: (request: Request) => boolean;
}

type Rules = { [S in ServiceKey]: { [K in keyof MethodsOf<S>]: Rule<RequestOf<MethodsOf<S>[K]>> } };

const ownApp = (): Subject => ({});
const appNamed = ({ name }: { name: string }): Subject => ({ app: name });
const app = ({ app }: { app: string }): Subject => ({ app });
const job = ({ id }: { id: number }): Subject => ({ jobId: id });
const jobId = ({ jobId }: { jobId: number }): Subject => ({ jobId });
const run = ({ id }: { id: number }): Subject => ({ runId: id });
const runId = ({ runId }: { runId: number }): Subject => ({ runId });
const appOrJob = ({ app, jobId }: { app: string; jobId: number }): Subject => ({ app, jobId });
/** Where the app is named, the job may have been deleted, and the handler checks that it was that app's. */
const appElseJob = ({ app, jobId }: { app: string; jobId: number }): Subject => (app.trim() ? { app } : { app, jobId });

/** Who may call each RPC. A handler adds only what depends on a field's value: a script, a child, a move. */
export const rules: Rules = {
  session: {
    connect: { needs: "execute", on: ownApp, atOwner: true },
  },
  registry: {
    register: { needs: "execute", on: ownApp, atOwner: true, tokenless: ({ instance }) => !instance },
    unregister: { needs: "execute", on: ownApp, atOwner: true, tokenless: () => true },
  },
  callback: {
    callback: {
      needs: "execute",
      on: ownApp,
      atOwner: true,
      tokenless: ({ results }) => results.every((result) => !result.instanceId),
    },
  },
  log: {
    appendLogs: { needs: "execute", on: ownApp },
  },
  executor: {
    listExecutors: { needs: "view", on: app, atOwner: true },
    trigger: { needs: "operate", on: jobId, atOwner: true },
    beat: { needs: "view", on: app, atOwner: true },
    idleBeat: { needs: "view", on: jobId, atOwner: true },
    kill: { needs: "operate", on: jobId, atOwner: true },
    drainExecutor: { needs: "operate", on: app, atOwner: true },
    log: { needs: "view", on: runId, atOwner: true },
  },
  job: {
    createJob: { needs: "operate", on: ({ app, appId }) => ({ app, appId }), atOwner: true },
    getJob: { needs: "view", on: job },
    listJobs: { needs: "view", on: app, acrossApps: true },
    updateJob: { needs: "operate", on: job, atOwner: true },
    deleteJob: { needs: "operate", on: job, atOwner: true },
    startJob: { needs: "operate", on: job, atOwner: true },
    stopJob: { needs: "operate", on: job, atOwner: true },
    triggerJob: { needs: "operate", on: job, atOwner: true },
    previewSchedule: { needs: "anyCredential" },
    listScriptVersions: { needs: "view", on: jobId },
    listJobVersions: { needs: "view", on: jobId },
    getJobVersion: { needs: "view", on: jobId },
    getRunDefinition: { needs: "view", on: runId },
    rollBackScript: { needs: "editScripts", on: jobId, atOwner: true },
  },
  // Each of its calls must pass its own rule.
  batch: {
    createJobs: { needs: "anyCredential" },
    triggerJobs: { needs: "anyCredential" },
  },
  definition: {
    applyJobs: { needs: "operate", on: app, atOwner: true },
    declareJobs: { needs: "operate", on: app, atOwner: true },
    exportJobs: { needs: "view", on: app, atOwner: true, searches: true },
  },
  limit: {
    listLimits: { needs: "view", on: app, atOwner: true },
    setLimit: { needs: "operate", on: app, atOwner: true },
    deleteLimit: { needs: "operate", on: app, atOwner: true },
  },
  pause: {
    listPauses: { needs: "view", on: appOrJob, acrossApps: true },
    addPause: { needs: "operate", on: appOrJob, atOwner: true },
    liftPause: { needs: "operate", on: app, atOwner: true },
    addClusterPause: { needs: "administrator" },
    liftClusterPause: { needs: "administrator" },
    syncPauses: { needs: "anotherAdmin" },
  },
  secret: {
    listSecrets: { needs: "view", on: app },
    setSecret: { needs: "useSecrets", on: app, atOwner: true },
    deleteSecret: { needs: "useSecrets", on: app, atOwner: true },
  },
  run: {
    getRun: { needs: "view", on: run, followsStreams: true },
    listRuns: { needs: "view", on: appOrJob, acrossApps: true },
    listRecentRuns: { needs: "view", on: ownApp, acrossApps: true },
    listChildRuns: { needs: "view", on: runId },
    killRun: { needs: "operate", on: run, atOwner: true },
    rerunRun: { needs: "operate", on: run, atOwner: true },
    watchFiring: { needs: "view", on: runId, atOwner: true },
    watchRuns: { needs: "view", on: appOrJob, acrossApps: true },
    readLog: { needs: "view", on: runId, atOwner: true },
    getRunCounts: { needs: "view", on: app, acrossApps: true },
    purgeRuns: { needs: "operate", on: appOrJob, acrossApps: "administrator" },
  },
  flow: {
    getFlow: { needs: "view", on: runId },
    watchFlow: { needs: "view", on: runId },
    listTasks: { needs: "view", on: runId },
    resumeFlow: { needs: "operate", on: runId, atOwner: true },
    sendSignal: { needs: "operate", on: runId, atOwner: true },
    answerApproval: { needs: "view", on: runId, atOwner: true },
    listApprovals: { needs: "view", on: app, acrossApps: true },
    previewBackfill: { needs: "view", on: jobId, atOwner: true },
    startBackfill: { needs: "operate", on: jobId, atOwner: true },
    listBackfills: { needs: "view", on: appOrJob, acrossApps: true },
    addItems: { needs: "execute", on: runId, atOwner: true },
    readOutputs: { needs: "execute", on: runId },
  },
  queue: {
    enqueue: { needs: "operate", on: appOrJob, atOwner: true },
    cancel: { needs: "operate", on: appOrJob, atOwner: true },
    awaitEntries: { needs: "view", on: appOrJob, atOwner: true },
    listEntries: { needs: "view", on: appElseJob, atOwner: true, searches: true },
    retryEntries: { needs: "operate", on: appOrJob, atOwner: true },
    listQueues: { needs: "view", on: appElseJob, acrossApps: true },
    pauseQueue: { needs: "operate", on: appOrJob, atOwner: true },
    resumeQueue: { needs: "operate", on: appOrJob, atOwner: true },
  },
  app: {
    createApp: { needs: "administrator" },
    getApp: { needs: "view", on: ({ name, id }) => ({ app: name, appId: id }) },
    listApps: { needs: "view", on: ownApp, acrossApps: true },
    updateApp: { needs: "administrator", on: appNamed },
    deleteApp: { needs: "administrator", on: appNamed, atOwner: true },
    createAppToken: { needs: "administrator", on: app },
    listAppTokens: { needs: "administrator", on: app },
    revokeAppToken: { needs: "administrator", on: app },
    setCanary: { needs: "operate", on: app, atOwner: true },
    getCanary: { needs: "view", on: app },
  },
  calendar: {
    createCalendar: { needs: "administrator" },
    getCalendar: { needs: "view", on: ownApp, acrossApps: true },
    listCalendars: { needs: "view", on: ownApp, acrossApps: true },
    updateCalendar: { needs: "administrator" },
    deleteCalendar: { needs: "administrator" },
    parseCalendar: { needs: "administrator" },
  },
  alarm: {
    createAlarmChannel: { needs: "administrator" },
    getAlarmChannel: { needs: "administrator" },
    listAlarmChannels: { needs: "operate", on: ownApp, acrossApps: true },
    updateAlarmChannel: { needs: "administrator" },
    deleteAlarmChannel: { needs: "administrator" },
    testAlarmChannel: { needs: "administrator" },
    listAlarmDeliveries: { needs: "administrator" },
    inspectAlarms: { needs: "administrator" },
  },
  user: {
    login: { needs: "nothing" },
    getSignOn: { needs: "nothing" },
    beginSignOn: { needs: "nothing" },
    finishSignOn: { needs: "nothing" },
    logout: { needs: "login" },
    whoAmI: { needs: "anyCredential" },
    changePassword: { needs: "user" },
    createUser: { needs: "administrator" },
    getUser: { needs: "administrator" },
    listUsers: { needs: "administrator" },
    updateUser: { needs: "administrator" },
    resetPassword: { needs: "administrator" },
    deleteUser: { needs: "administrator" },
    createApiToken: { needs: "login" },
    listApiTokens: { needs: "user" },
    revokeApiToken: { needs: "user" },
  },
  audit: {
    listAuditEntries: { needs: "administrator", on: app, acrossApps: true, searches: true },
  },
  cluster: {
    getCluster: { needs: "administrator" },
    getMetrics: { needs: "view", on: ownApp, acrossApps: true },
    inspect: { needs: "administrator" },
    inspectAdmin: { needs: "anotherAdmin" },
    nudge: { needs: "anotherAdmin" },
  },
};
