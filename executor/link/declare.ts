import { TickwheelError } from "../../proto/errors.js";
import { type DeclareJobsRequest, DefinitionServiceService } from "../../proto/gen/tickwheel/v1/definition.js";
import { errors } from "../errors.js";
import type { Logger } from "../types.js";
import type { AdminAccess } from "./channel.js";
import { callAdmin } from "./unary.js";

/** Tries the admins in turn until one has stored the jobs or refused them. */
export async function declareJobs(
  request: DeclareJobsRequest,
  access: AdminAccess,
  logger: Logger,
  stopped: AbortSignal,
): Promise<void> {
  const warn = ({ message }: TickwheelError): void =>
    logger.warn({}, `Still trying to declare the schedules. ${message}`);
  await callAdmin(access, DefinitionServiceService.declareJobs, request, stopped, warn).catch((failure) =>
    Promise.reject(failure instanceof TickwheelError ? explain(failure, request) : failure),
  );
}

function explain(failure: TickwheelError, { jobs }: DeclareJobsRequest): TickwheelError {
  if (failure.code === "PERMISSION_DENIED") return errors.SCHEDULES_NOT_ALLOWED();
  const name = jobs[Number(failure.params.index)]?.spec?.handler;
  if (!name) return failure;
  const message = `The schedule of the handler "${name}" was refused, so none was stored. ${failure.message}`;
  return new TickwheelError(failure.code, failure.reason, message, { ...failure.params, handler: name });
}
