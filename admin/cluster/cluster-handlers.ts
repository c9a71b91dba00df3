import { toTimestamp } from "../../proto/time.js";
import { listAdmins, listPartitions } from "../../sql/partitions.js";
import type { Handlers } from "../api/call.js";
import type { Sources } from "../metrics/sources.js";
import { isAlive, isLeased } from "./shares.js";

export function clusterHandlers(sources: Sources, timeZone: () => string): Handlers<"cluster"> {
  const { database: store, ownership } = sources;
  return {
    async getCluster() {
      const [admins, rows] = await Promise.all([listAdmins(store), listPartitions(store)]);
      const now = await store.adapter.now(store.db);
      const partitions = rows.map((row) => ({
        id: row.id,
        adminId: isLeased(row, now) ? row.owner : "",
        epoch: row.epoch,
        lagMs: row.read_through_at && Math.max(0, now - row.read_through_at),
      }));
      const ownedBy = (id: string): typeof partitions => partitions.filter(({ adminId }) => adminId === id);
      return {
        admins: admins
          .filter((admin) => isAlive(admin, now) || ownedBy(admin.id).length)
          .map(({ id, address, version, started_at, seen_at }) => ({
            id,
            address,
            version,
            startedAt: toTimestamp(started_at),
            lastSeenAt: toTimestamp(seen_at),
            partitions: ownedBy(id).length,
            lagMs: Math.max(0, ...ownedBy(id).map(({ lagMs }) => lagMs)),
          })),
        partitions,
        timeZone: timeZone(),
        now: toTimestamp(now),
      };
    },

    inspect: async () => (await import("../metrics/inspection.js")).inspectCluster(sources),
    inspectAdmin: async () => ({ report: (await import("../metrics/inspection.js")).inspectSelf(sources) }),

    async nudge({ inboxOnly }) {
      ownership.nudge(inboxOnly);
      return { adminId: ownership.self.id };
    },
  };
}
