import type { ExecutorOptions } from "../../executor/index.js";
import type { Client } from "../../proto/client.js";
import { Child, type ServeProcess, startServe, temporaryFolder } from "../support/processes.js";
import type { FlowTally } from "./flow-executor.js";
import { builtFile, profiled } from "./measure.js";
import { awaitOwners } from "./owners.js";
import type { Site } from "./site.js";

/** With two admins, each owns one of the apps. */
export const [HOME, AWAY] = ["home", "away"];
/** In the upper half of the partitions, which the first admin gives up. */
const AWAY_ID = 24;

export interface FlowSite {
  client: Client;
  admins: ServeProcess[];
  /** What has started since the last call. */
  tally(): Promise<FlowTally>;
}

/** One admin or two, and an executor for each app that is connected to the app's owner. */
export async function startFlowSite(site: Site, twoAdmins: boolean, profile?: string): Promise<FlowSite> {
  const first = await startServe({ database: site, env: profiled(profile, "admin") });
  const { client } = await first.login();
  const tokens: string[] = [];
  for (let id = 1; id <= AWAY_ID; id++)
    tokens[id] = (await client.app.createApp({ name: { 1: HOME, [AWAY_ID]: AWAY }[id] ?? `unused-${id}` })).token;
  const second = twoAdmins ? await startServe({ database: site }) : undefined;
  const ownerOf = await awaitOwners(client, second ? 2 : 1);
  const executors: ExecutorOptions[] = [
    { admin: ownerOf(1), app: HOME, token: tokens[1], dataDir: temporaryFolder() },
    { admin: ownerOf(AWAY_ID), app: AWAY, token: tokens[AWAY_ID], dataDir: temporaryFolder() },
  ];
  const executor = new Child(process.execPath, [builtFile("flow-executor.js")], { input: JSON.stringify(executors) });
  await executor.waitFor(/^connected/m);
  let tallies = 0;
  const tally = async (): Promise<FlowTally> => {
    executor.process.kill("SIGUSR2");
    return JSON.parse((await executor.waitFor(new RegExp(`^tally ${++tallies} (.*)\n`, "m")))[1] as string);
  };
  return { client, admins: second ? [first, second] : [first], tally };
}
