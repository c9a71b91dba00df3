import { useDebouncedValue } from "@mantine/hooks";
import type { Job } from "../../proto/gen/tickwheel/v1/job.js";
import { useSession } from "../shell/session.js";
import { api } from "./client.js";
import { useCall } from "./queries.js";

/** Those that the viewer may trigger. They are searched on the server, since there may be very many. */
export function useOperableJobs(typed: string): Job[] {
  const { may } = useSession();
  const [search] = useDebouncedValue(typed, 250);
  const { data } = useCall(api.job.listJobs, { search, pageSize: 50 }, { keep: true });
  return data?.jobs.filter(({ app }) => may("operate", app)) ?? [];
}
