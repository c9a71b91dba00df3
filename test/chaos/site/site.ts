import { createRequire } from "node:module";
import { type Client, createClient } from "../../../proto/client.js";
import { GrpcChannel } from "../../../proto/grpc-transport.js";
import { SECOND } from "../../../proto/time.js";
import { type Database, openDatabase } from "../../../sql/database.js";
import { chaosSettings, translateJournal } from "../../languages/trial-journal.js";
import { type Sdk, startTrial } from "../../languages/trial-program.js";
import { Child, freePort, ServeProcess, temporaryFolder } from "../../support/processes.js";
import { readJournalFiles } from "../journal.js";
import type { StreamExecutorSettings } from "../programs/executors.js";
import type { HttpExecutorSettings } from "../programs/http-executor.js";
import { createApps, membersOf, type Stage, type StageOptions, times } from "../stage.js";
import { Disk } from "./disk.js";
import { startGalera } from "./galera.js";
import { startMariadb } from "./mariadb.js";
import { Member } from "./member.js";
import type { OwnDatabase } from "./own-database.js";
import { startPostgres, startPostgresWithStandby } from "./postgres.js";
import { WallClock } from "./wall-clock.js";
import { Wire } from "./wire.js";

/** These can fail over. Their disks and clocks are not the round's to touch. */
export const REPLICATED_SERVERS = { galera: startGalera, "postgres-standby": startPostgresWithStandby };
export const SERVERS = { mariadb: startMariadb, postgres: startPostgres, ...REPLICATED_SERVERS };

export interface SiteOptions extends StageOptions {
  /** The site starts one of its own, unless it is given a `database`. Default: MariaDB. */
  server?: keyof typeof SERVERS;
  database?: { url?: string; directory: string };
  /** The stream executors are this SDK's trial program. */
  sdk?: Sdk;
  settableClocks?: boolean;
  breakableDisks?: boolean;
}

export interface AdminHost {
  member: Member<ServeProcess>;
  clock: WallClock;
  toDatabase: Wire;
  /** What it advertises. */
  fromPeers: Wire;
}

export interface ExecutorHost {
  member: Member;
  clock: WallClock;
  disk: Disk;
  balancer: Wire;
}

const { resolve } = createRequire(import.meta.url);
const portOf = (address: string): number => Number(address.split(":").at(-1));

/** Admins, their database and executors, each a real process, with a wire that can fail between any two. */
export class Site implements Stage {
  /** On a busy machine, processes stand still for seconds by themselves. */
  readonly patienceMs = 20 * SECOND;
  readonly admins: AdminHost[] = [];
  readonly executors: ExecutorHost[] = [];
  readonly httpExecutors: Member[] = [];
  readonly journals = temporaryFolder();
  tokens = new Map<string, string>();
  readonly databaseClock: WallClock;
  readonly databaseDisk: Disk;
  /** The administrator's. */
  token = "";
  #ownDatabase?: OwnDatabase;
  readonly #dataFolder = temporaryFolder();
  #balancer!: Wire;
  #channel?: GrpcChannel;
  readonly #toClose: { close(): void }[] = [];

  constructor(readonly options: SiteOptions) {
    this.databaseClock = new WallClock(Boolean(options.settableClocks));
    this.databaseDisk = this.#own(new Disk(Boolean(options.breakableDisks)));
  }

  /** The one that takes writes. */
  get databaseServer(): Member | undefined {
    return this.#ownDatabase?.servers[0].member;
  }

  get database(): { url?: string; directory: string } {
    return this.options.database ?? { url: this.#ownDatabase?.servers[0].url, directory: this.#dataFolder };
  }

  async failOverDatabase(downMs: number): Promise<void> {
    if (!this.#ownDatabase?.failOver) throw new Error("this database has one server");
    await this.#ownDatabase.failOver(downMs);
  }

  get client(): Client {
    this.#channel ??= this.#own(new GrpcChannel(this.#balancer.address));
    return createClient(this.#channel.with({ authorization: `Bearer ${this.token}` }));
  }

  redial(): void {
    const old = this.#channel;
    this.#channel = undefined;
    if (old) setTimeout(() => old.close(), 10_000).unref();
  }

  readJournals(): Map<string, string> {
    const journals = readJournalFiles(this.journals);
    for (const [life, text] of this.options.sdk ? journals : [])
      if (life.startsWith("executor-")) journals.set(life, translateJournal(text));
    return journals;
  }

  visitDatabase(): Promise<Database> {
    return openDatabase({ ...this.database, visiting: true });
  }

  async start(): Promise<void> {
    const { options } = this;
    const startServer = SERVERS[options.server ?? "mariadb"];
    if (!options.database) this.#ownDatabase = await startServer(this.databaseDisk, this.databaseClock);
    await times(options.admins, (index) => this.#addAdmin(index));
    this.#balancer = await this.#balance("grpcAddress");
    this.token = (await (this.admins[0] as AdminHost).member.life.child.login()).token;
    this.tokens = await createApps(this.client);
    // Routes order HTTP executors by address, and the checker by number.
    const ports = (await Promise.all(Array.from({ length: options.httpExecutors }, freePort))).sort();
    await Promise.all([
      times(options.executors, (index) => this.#addExecutor(index)),
      ...ports.map((port, index) => this.#addHttpExecutor(index, port)),
    ]);
  }

  async close(): Promise<void> {
    const replicas = this.#ownDatabase?.servers.slice(1).map(({ member }) => member) ?? [];
    await Promise.all([...membersOf(this), ...replicas].map((member) => member.retire()));
    for (const part of this.#toClose) part.close();
  }

  async #addAdmin(index: number): Promise<void> {
    const direct = this.database.url ? new URL(this.database.url) : undefined;
    const toDatabase = this.#own(await Wire.to(() => [Number(URL.parse(this.database.url ?? "")?.port)]));
    const fromPeers: Wire = this.#own(await Wire.to(() => [member.up ? portOf(member.life.child.grpcAddress) : 0]));
    const clock = new WallClock(Boolean(this.options.settableClocks));
    const database = { ...this.database, url: direct?.href.replace(direct.host, toDatabase.address) };
    const lease = `${this.options.leaseMs / 1000}s`;
    const args = ["--advertise", fromPeers.address, "--executor-lease", lease, "--http-lost-after", lease];
    const member: Member<ServeProcess> = new Member(`admin-${index}`, {
      spawn: () => new ServeProcess({ database, args, env: clock.env }),
      ready: (child) => child.ready(),
    });
    this.admins[index] = { member, clock, toDatabase, fromPeers };
    await member.start();
  }

  async #addExecutor(index: number): Promise<void> {
    const name = `executor-${index}`;
    const balancer = await this.#balance("grpcAddress");
    const clock = new WallClock(Boolean(this.options.settableClocks));
    const disk = this.#own(new Disk(Boolean(this.options.breakableDisks)));
    const tokens = Object.fromEntries(this.tokens);
    const settings = { admin: balancer.address, name, dataDir: disk.folder, leaseMs: this.options.leaseMs, tokens };
    const { sdk } = this.options;
    const member = sdk
      ? new Member(name, {
          spawn: (life) => startTrial(sdk, chaosSettings({ ...settings, life }, this.journals), clock.env),
          ready: (child) => child.waitFor(/^connected/m),
        })
      : this.#program<StreamExecutorSettings>(name, "stream-executor", settings, clock);
    this.executors[index] = { member, clock, disk, balancer };
    await member.start();
  }

  async #addHttpExecutor(index: number, port: number): Promise<void> {
    const adminUrl = `http://${(await this.#balance("httpUrl")).address}`;
    const [name, token] = [`http-${index}`, this.tokens.get("legacy") as string];
    const settings = { adminUrl, name, port, app: "legacy", token };
    const member = this.#program<HttpExecutorSettings>(name, "http-executor", settings);
    this.httpExecutors[index] = member;
    await member.start();
  }

  #program<S>(name: string, file: string, settings: Omit<S, "life">, clock?: WallClock): Member {
    const program = resolve(`#built/test/chaos/programs/${file}.js`);
    const argument = (life: string): string => JSON.stringify({ ...settings, life, journals: this.journals });
    return new Member(name, {
      spawn: (life) => new Child(process.execPath, [program, argument(life)], { env: clock?.env }),
      ready: (child) => child.waitFor(/^connected/m),
    });
  }

  /** The ports of admins that have ended are left out, since anybody may have them by now. */
  async #balance(port: "grpcAddress" | "httpUrl"): Promise<Wire> {
    const ports = (): number[] => this.admins.map(({ member }) => (member.up ? portOf(member.life.child[port]) : 0));
    return this.#own(await Wire.to(ports));
  }

  #own<T extends { close(): void }>(part: T): T {
    this.#toClose.push(part);
    return part;
  }
}
