import { createRequire } from "node:module";
import { type Client, createClient } from "../../../proto/client.js";
import { GrpcChannel } from "../../../proto/grpc-transport.js";
import { Child, freePort, ServeProcess, temporaryFolder } from "../../support/processes.js";
import type { HttpExecutorSettings } from "../programs/http-executor.js";
import type { StreamExecutorSettings } from "../programs/stream-executor.js";
import { Disk } from "./disk.js";
import { startMariadb } from "./mariadb.js";
import { Member } from "./member.js";
import { startPostgres } from "./postgres.js";
import { WallClock } from "./wall-clock.js";
import { Wire } from "./wire.js";

export const SERVERS = { mariadb: startMariadb, postgres: startPostgres };

export interface SiteOptions {
  admins: number;
  executors: number;
  httpExecutors: number;
  /** Also how long a run on an HTTP executor may show no sign of life. */
  leaseMs: number;
  /** The site starts one of its own, unless it is given a `database`. Default: MariaDB. */
  server?: keyof typeof SERVERS;
  database?: { url?: string; directory: string };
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

/** By id, far enough apart that different admins own them. The executors of `narrow` take one run at a time. */
export const APPS = { 1: "east", 8: "narrow", 14: "west", 19: "legacy", 27: "north" } as const;
export const STREAM_APPS = ["east", "west", "north"];

const { resolve } = createRequire(import.meta.url);
const portOf = (address: string): number => Number(address.split(":").at(-1));

/** Admins, their database and executors, each a real process, with a wire that can fail between any two. */
export class Site {
  readonly admins: AdminHost[] = [];
  readonly executors: ExecutorHost[] = [];
  readonly httpExecutors: Member[] = [];
  readonly journals = temporaryFolder();
  readonly tokens = new Map<string, string>();
  readonly databaseClock: WallClock;
  readonly databaseDisk: Disk;
  databaseServer?: Member;
  database!: { url?: string; directory: string };
  /** The administrator's. */
  token = "";
  #balancer!: Wire;
  #channel?: GrpcChannel;
  readonly #toClose: { close(): void }[] = [];

  constructor(readonly options: SiteOptions) {
    this.databaseClock = new WallClock(Boolean(options.settableClocks));
    this.databaseDisk = this.#own(new Disk(Boolean(options.breakableDisks)));
  }

  get members(): Member[] {
    const hosted = [...this.admins, ...this.executors].map(({ member }) => member);
    return [...hosted, ...this.httpExecutors, ...(this.databaseServer ? [this.databaseServer] : [])];
  }

  /** As the administrator, through the balancer. */
  get client(): Client {
    this.#channel ??= this.#own(new GrpcChannel(this.#balancer.address));
    return createClient(this.#channel.with({ authorization: `Bearer ${this.token}` }));
  }

  /** The next call takes a new connection, and so reaches the next admin. */
  redial(): void {
    const old = this.#channel;
    this.#channel = undefined;
    if (old) setTimeout(() => old.close(), 10_000).unref();
  }

  async start(): Promise<void> {
    const { options } = this;
    const startServer = SERVERS[options.server ?? "mariadb"];
    const own = options.database ? undefined : await startServer(this.databaseDisk, this.databaseClock);
    this.databaseServer = own?.member;
    this.database = options.database ?? { url: own?.url, directory: temporaryFolder() };
    await times(options.admins, (index) => this.#addAdmin(index));
    this.#balancer = await this.#balance("grpcAddress");
    this.token = (await (this.admins[0] as AdminHost).member.life.child.login()).token;
    for (let id = 1; id <= Math.max(...Object.keys(APPS).map(Number)); id++) {
      const name = APPS[id as keyof typeof APPS] ?? `unused-${id}`;
      this.tokens.set(name, (await this.client.app.createApp({ name })).token);
    }
    await Promise.all([
      times(options.executors, (index) => this.#addExecutor(index)),
      times(options.httpExecutors, (index) => this.#addHttpExecutor(index)),
    ]);
  }

  async close(): Promise<void> {
    await Promise.all(this.members.map((member) => member.retire()));
    for (const part of this.#toClose) part.close();
  }

  async #addAdmin(index: number): Promise<void> {
    const direct = this.database.url ? new URL(this.database.url) : undefined;
    const toDatabase = this.#own(await Wire.to(() => [Number(direct?.port)]));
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
    const apps = [...STREAM_APPS, "narrow"].map((app) => ({
      app,
      token: this.tokens.get(app) as string,
      capacity: app === "narrow" ? 1 : undefined,
    }));
    const settings = { admin: balancer.address, name, dataDir: disk.folder, blockMs: this.options.leaseMs * 1.2, apps };
    const member = this.#program<StreamExecutorSettings>(name, "stream-executor", settings, clock);
    this.executors[index] = { member, clock, disk, balancer };
    await member.start();
  }

  async #addHttpExecutor(index: number): Promise<void> {
    const adminUrl = `http://${(await this.#balance("httpUrl")).address}`;
    const settings = { adminUrl, port: await freePort(), app: "legacy", token: this.tokens.get("legacy") as string };
    const member = this.#program<HttpExecutorSettings>(`http-${index}`, "http-executor", settings);
    this.httpExecutors[index] = member;
    await member.start();
  }

  #program<S>(name: string, file: string, settings: Omit<S, "life" | "journals">, clock?: WallClock): Member {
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

function times(count: number, work: (index: number) => Promise<void>): Promise<unknown> {
  return Promise.all(Array.from({ length: count }, (_, index) => work(index)));
}
