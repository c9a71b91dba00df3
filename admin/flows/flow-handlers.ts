import type { Flow } from "../../proto/gen/tickwheel/v1/flow.js";
import type { Run } from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../proto/time.js";
import { Mutex } from "../../sql/mutex.js";
import type { Store } from "../../sql/store.js";
import { appOf, type Handlers } from "../api/call.js";
import type { AppDirectory } from "../apps/app-directory.js";
import { type Clock, pause } from "../base/clock.js";
import type { Ownership } from "../cluster/ownership.js";
import type { History } from "../history/history.js";
import type { Requests } from "../jobs/requests.js";
import { isFinal } from "../runs/live-run.js";
import { previewBackfill, startBackfill } from "./backfills.js";
import { FlowView } from "./flow-view.js";
import { addItems } from "./items.js";
import { resumeFlow } from "./resume.js";

interface Parts {
  database: Store;
  clock: Clock;
  apps: AppDirectory;
  ownership: Ownership;
  requests: Requests;
  history: History;
}

export function flowHandlers({ database, clock, apps, ownership, requests, history }: Parts): Handlers<"flow"> {
  const view = new FlowView(database, apps, history);
  /** By app, so that what a call has checked stays true until its commit. */
  const turns = new Mutex();

  return {
    getFlow: async ({ runId }, { caller }) => ({ flow: await view.get(runId, caller) }),

    async *watchFlow({ runId }, { caller, signal }) {
      for (let sent = ""; !signal.aborted; await pause(clock, SECOND / 4, signal)) {
        const flow = await view.get(runId, caller);
        const look = JSON.stringify(flow);
        if (look !== sent) yield { flow };
        sent = look;
        if (isFinal((flow.run as Run).state)) return;
      }
    },

    listTasks: (request) => view.listTasks(request),

    async resumeFlow(request, call) {
      const repeat = async (id: number): Promise<Run> => (await history.get(id)).run;
      const run = await requests.once(call, `resume ${request.runId}`, request.requestId, repeat, (remember) =>
        turns.run(() => resumeFlow(ownership.term, history, request, call, remember), appOf(call).id),
      );
      return { run };
    },

    previewBackfill: (request, call) => previewBackfill(ownership.term, request, call),

    async startBackfill(request, call) {
      const show = (id: number): Promise<Flow> => view.get(id, call.caller);
      const flow = await requests.once(call, `backfill ${request.jobId}`, request.requestId, show, (remember) =>
        turns.run(() => startBackfill(ownership.term, request, call, remember), appOf(call).id).then(show),
      );
      return { flow };
    },

    listBackfills: (request, call) => view.listBackfills(request, call),

    async addItems(request, call) {
      await addItems(ownership.term, appOf(call), request);
      return {};
    },

    readOutputs: (request) => view.readOutputs(request),
  };
}
