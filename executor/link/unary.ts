import { setTimeout as sleep } from "node:timers/promises";
import { Client, type MethodDefinition } from "@grpc/grpc-js";
import type { StatusName, TickwheelError } from "../../proto/errors.js";
import { fromGrpcError } from "../../proto/grpc-errors.js";
import { MINUTE, SECOND } from "../../proto/time.js";
import { channelCredentials } from "../../proto/tls.js";
import { errors } from "../errors.js";
import { type AdminAccess, CHANNEL_OPTIONS, credentialsOf } from "./channel.js";

const PASSING: StatusName[] = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "ABORTED", "CANCELLED"];

/** The address that answered last is asked first, so that a dead admin delays one call and not each. */
const lastAnswered = new WeakMap<AdminAccess, number>();

/** Tries the admins in turn until one has answered or refused. Only for a call that is harmless twice. */
export async function callAdmin<Request, Response>(
  access: AdminAccess,
  method: MethodDefinition<Request, Response>,
  request: Request,
  stopped: AbortSignal,
  onSecondRound?: (failure: TickwheelError) => void,
): Promise<Response> {
  const { addresses } = access;
  const first = lastAnswered.get(access) ?? 0;
  for (let turn = 0; !stopped.aborted; turn++) {
    const index = (first + turn) % addresses.length;
    const { failure, response } = await attempt(addresses[index] as string, access, method, request, stopped);
    if (!failure) {
      lastAnswered.set(access, index);
      return response as Response;
    }
    if (!PASSING.includes(failure.code)) throw failure;
    if (turn === addresses.length) onSecondRound?.(failure);
    await sleep(Math.min(2 * SECOND, 100 * (turn + 1)), undefined, { signal: stopped }).catch(() => {});
  }
  throw errors.EXECUTOR_STOPPED();
}

function attempt<Request, Response>(
  address: string,
  access: AdminAccess,
  { path, requestSerialize, responseDeserialize }: MethodDefinition<Request, Response>,
  request: Request,
  stopped: AbortSignal,
): Promise<{ failure?: TickwheelError; response?: Response }> {
  return new Promise((resolve) => {
    const client = new Client(`dns:${address}`, channelCredentials(access.tls), CHANNEL_OPTIONS);
    const cancel = (): void => call.cancel();
    const call = client.makeUnaryRequest(
      path,
      requestSerialize,
      responseDeserialize,
      request,
      credentialsOf(access),
      { deadline: Date.now() + MINUTE },
      (error, response) => {
        stopped.removeEventListener("abort", cancel);
        client.close();
        resolve(error ? { failure: fromGrpcError(error, address) } : { response });
      },
    );
    stopped.addEventListener("abort", cancel);
  });
}
