import { setTimeout } from "node:timers/promises";
import type { Client } from "../../proto/client.js";
import { partitionOf } from "../../sql/partitions.js";

/** Waits until that many admins have even shares, and gives the gRPC address of each app's owner. */
export async function awaitOwners(client: Client, count: number): Promise<(appId: number) => string> {
  for (; ; await setTimeout(200)) {
    const { admins, partitions } = await client.cluster.getCluster({});
    const addresses = new Map(admins.map(({ id, address }) => [id, address]));
    const withShare = admins.filter((admin) => admin.partitions >= Math.floor(partitions.length / count));
    if (withShare.length === count && partitions.every(({ adminId }) => addresses.has(adminId)))
      return (appId) => addresses.get(partitions.find(({ id }) => id === partitionOf(appId))?.adminId ?? "") as string;
  }
}
