import { createClient } from "../../proto/client.js";
import { messageOf } from "../../proto/errors.js";
import { AdminReport, type InspectResponse } from "../../proto/gen/tickwheel/v1/cluster.js";
import { SECOND, toTimestamp } from "../../proto/time.js";
import { readDurabilitySettings } from "../../sql/inspection.js";
import { listAdmins } from "../../sql/partitions.js";
import type { AdminRow } from "../../sql/tables/cluster.js";
import { isAlive } from "../cluster/shares.js";
import { certificatesOf } from "./certificates.js";
import { listNeeds } from "./needs.js";
import type { Sources } from "./sources.js";

const PEER_WAIT_MS = 3 * SECOND;

export async function inspectCluster(sources: Sources): Promise<InspectResponse> {
  const { database, clock } = sources;
  const admins = (await listAdmins(database)).filter((admin) => isAlive(admin, clock.now()));
  const [reports, settings, needs] = await Promise.all([
    Promise.all(admins.map((admin) => reportOf(admin, sources))),
    readDurabilitySettings(database),
    listNeeds(database),
  ]);
  return { admins: reports, databaseSettings: settings, ...needs };
}

export function inspectSelf({ ownership, clock, machineClock, tls, whyNotReady }: Sources): AdminReport {
  return {
    address: ownership.self.address,
    problem: whyNotReady() ?? "",
    clockSkewMs: machineClock.now() - clock.now(),
    certificates: certificatesOf(tls).map(({ expiresAt, ...rest }) => ({ ...rest, expiresAt: toTimestamp(expiresAt) })),
  };
}

async function reportOf({ id, address }: AdminRow, sources: Sources): Promise<AdminReport> {
  if (id === sources.ownership.self.id) return inspectSelf(sources);
  try {
    const { cluster } = createClient(sources.peers.transport(address));
    return AdminReport.create((await cluster.inspectAdmin({}, AbortSignal.timeout(PEER_WAIT_MS))).report);
  } catch (error) {
    return AdminReport.create({ address, problem: `It did not answer another admin (${messageOf(error)}).` });
  }
}
