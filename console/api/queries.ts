import { notifications } from "@mantine/notifications";
import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { SECOND } from "../../proto/time.js";
import { ApiError, hasReason, isPassing } from "./errors.js";
import { setLoggedIn } from "./login-state.js";

function noticeLogout(error: Error): void {
  if (hasReason(error, "CREDENTIALS_MISSING", "BEARER_INVALID", "CERTIFICATE_NOT_BOUND")) setLoggedIn(false);
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeLogout }),
  mutationCache: new MutationCache({ onError: noticeLogout }),
  defaultOptions: {
    // An admin on a closed network is still there when the browser thinks that it is offline.
    queries: { networkMode: "always", retry: (count, error) => count < 1 && isPassing(error) },
    mutations: { networkMode: "always" },
  },
});

interface CallOptions<Response> {
  enabled?: boolean;
  /** Asks again after this many seconds, while the page is visible. 0 never does. */
  every?: number | ((response: Response | undefined) => number);
  /** Shows the last answer while that to a changed request is on its way. */
  keep?: boolean;
  /** Keeps nothing once the page is left, for a form that must start from the newest version. */
  fresh?: boolean;
  /** It asks again when this changes. */
  as?: unknown;
}

/** `call` is one of `api`. */
export function useCall<Request, Response>(
  call: (request: Request, signal?: AbortSignal) => Promise<Response>,
  request: NoInfer<Request>,
  { enabled, every = 0, keep, fresh, as }: CallOptions<NoInfer<Response>> = {},
): UseQueryResult<Response> {
  return useQuery({
    queryKey: [call.name, request, fresh, as],
    queryFn: () => call(request),
    enabled,
    refetchInterval: ({ state }) => (typeof every === "number" ? every : every(state.data)) * SECOND || false,
    placeholderData: keep ? keepPreviousData : undefined,
    ...(fresh && { gcTime: 0 }),
  });
}

interface ActionOptions<Result> {
  /** Shown when it has worked. */
  done?: string;
  onDone?: (result: Result) => void;
  /** An error about one of this form's fields appears there. */
  form?: { values: object; setFieldError(field: string, message: string): void };
  /** Returns whether it has dealt with the error. */
  onError?: (error: Error) => boolean;
}

/** A change, after which all that is shown is read again. */
export function useAction<Result, Input = void>(
  act: (input: Input) => Promise<Result>,
  { done, onDone, form, onError }: ActionOptions<Result> = {},
): UseMutationResult<Result, Error, Input> {
  return useMutation({
    mutationFn: (input: Input) => act(input),
    onSuccess(result) {
      if (done) notifications.show({ message: done, color: "teal" });
      onDone?.(result);
      void queryClient.invalidateQueries();
    },
    onError(error) {
      if (onError?.(error)) return;
      if (!(error instanceof ApiError && form && error.field in form.values)) return showError(error.message);
      form.setFieldError(error.field, error.message);
      setTimeout(() => document.querySelector<HTMLElement>("[aria-invalid=true]")?.focus(), 50);
    },
  });
}

export function showError(message: string): void {
  notifications.show({ message, color: "red", autoClose: 12 * SECOND });
}
