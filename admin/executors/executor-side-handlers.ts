import { appOf, type Handlers } from "../api/call.js";
import { checkAddress } from "../apps/app-spec.js";
import { inputErrors } from "../base/input.js";
import type { Ownership } from "../cluster/ownership.js";
import { storeResults } from "../runs/results.js";
import { executorErrors } from "./errors.js";
import { HTTP_DETAILS, HTTP_LEASE_MS } from "./registry.js";
import { Session } from "./session.js";

/** The calls that executors make. */
export function executorSideHandlers(ownership: Ownership): {
  session: Handlers<"session">;
  registry: Handlers<"registry">;
  callback: Handlers<"callback">;
} {
  return {
    session: {
      connect: (requests, call) => new Session(ownership.term, appOf(call)).serve(requests, call.signal),
    },

    registry: {
      async register({ instance, http }, call) {
        const { term } = ownership;
        const app = term.owned(appOf(call));
        if (instance) {
          const executor = instance.instanceId ? app.find(instance.instanceId) : undefined;
          if (!executor)
            throw executorErrors.EXECUTOR_NOT_FOUND({
              app: app.known.name,
              executor: instance.instanceId.slice(0, 64),
            });
          executor.heardAt = term.clock.monotonic();
          return { leaseMs: term.setting.executorLeaseMs };
        }
        if (!http) throw inputErrors.FIELD_REQUIRED({ field: "instance or http" });
        const executor = await term.registry.ensure(
          app.known,
          "",
          checkAddress("http.address", http.address),
          HTTP_DETAILS,
        );
        term.owned(app.known);
        const token = call.credentials.appToken ?? "";
        const known = token === executor.token ? executor.details.registration : undefined;
        const sealedToken = known?.sealedToken ?? term.setting.secret.seal(token);
        if (!executor.details.registration)
          term.log.info({ app: app.known.name, executor: executor.name }, "HTTP executor registered");
        executor.token = token;
        executor.heardAt = term.clock.monotonic();
        term.registry.setDetails(executor, {
          ...HTTP_DETAILS,
          registration: { sealedToken, usesTriggerPath: http.usesTriggerPath },
        });
        term.dispatcher.wakeSoon(app);
        await term.ledger.committed();
        return { leaseMs: HTTP_LEASE_MS };
      },

      async unregister({ address }, call) {
        const { term } = ownership;
        const executor = term.owned(appOf(call)).find("", address.trim());
        if (executor) term.registry.unregister(executor);
        await term.ledger.committed();
        return {};
      },
    },

    callback: {
      async callback({ results }, call) {
        await storeResults(ownership.term, appOf(call), results, "");
        return {};
      },
    },
  };
}
