import type { LogTerms } from "../../proto/gen/tickwheel/v1/log.js";
import type { Store } from "../../sql/store.js";
import { appOf, type Handlers } from "../access/call.js";
import { checkAddress } from "../apps/app-spec.js";
import { inputErrors } from "../base/input.js";
import type { ClusterSecret } from "../base/secret.js";
import type { Surroundings } from "../base/service.js";
import type { CurrentTerm } from "../cluster/term.js";
import { HTTP_DETAILS, HTTP_LEASE_MS } from "../engine/executors/registry.js";
import { executorErrors } from "../model/executor-errors.js";
import { Session } from "./session.js";
import { storeResults } from "./store-results.js";

interface Needs extends Surroundings {
  database: Store;
  secret: ClusterSecret;
  ownership: CurrentTerm;
  logTerms: LogTerms | undefined;
}

/** The calls that executors make. */
export function executorSideHandlers({ database, clock, log, secret, ownership, logTerms }: Needs): {
  session: Handlers<"session">;
  registry: Handlers<"registry">;
  callback: Handlers<"callback">;
} {
  return {
    session: {
      connect: (requests, call) =>
        new Session({ database, clock, log, logTerms, term: ownership.term }, appOf(call)).serve(requests, call.signal),
    },

    registry: {
      async register({ instance, http }, call) {
        const { engine, ledger } = ownership.term;
        const app = engine.apps.owned(appOf(call));
        if (instance) {
          const executor = instance.instanceId ? app.find(instance.instanceId) : undefined;
          if (!executor)
            throw executorErrors.EXECUTOR_NOT_FOUND({
              app: app.known.name,
              executor: instance.instanceId.slice(0, 64),
            });
          executor.heardAt = clock.monotonic();
          return { leaseMs: engine.registry.leaseMs };
        }
        if (!http) throw inputErrors.FIELD_REQUIRED({ field: "instance or http" });
        const executor = await engine.registry.ensure(
          app.known,
          "",
          checkAddress("http.address", http.address),
          HTTP_DETAILS,
        );
        engine.apps.owned(app.known);
        const token = call.credentials.appToken ?? "";
        const known = token === executor.token ? executor.details.registration : undefined;
        const sealedToken = known?.sealedToken ?? secret.seal(token);
        if (!executor.details.registration)
          log.info({ app: app.known.name, executor: executor.name }, "HTTP executor registered");
        executor.token = token;
        engine.registry.setDetails(executor, {
          ...HTTP_DETAILS,
          registration: { sealedToken, usesTriggerPath: http.usesTriggerPath },
        });
        engine.registry.heard(executor);
        await ledger.committed(app.partition);
        return { leaseMs: HTTP_LEASE_MS };
      },

      async unregister({ address }, call) {
        const { engine, ledger } = ownership.term;
        const app = engine.apps.owned(appOf(call));
        const executor = app.find("", address.trim());
        if (executor) engine.registry.unregister(executor);
        await ledger.committed(app.partition);
        return {};
      },
    },

    callback: {
      async callback({ results }, call) {
        const [{ term }, app] = [ownership, appOf(call)];
        const store = (): Promise<void> => storeResults({ database, term }, app, results, "");
        await term.engine.startsFirst.holdCallback(term.engine.apps.owned(app), store);
        return {};
      },
    },
  };
}
