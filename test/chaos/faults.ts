import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../proto/time.js";
import { machineTime } from "./journal.js";
import type { Operator } from "./operator.js";
import type { Member } from "./site/member.js";
import type { AdminHost, ExecutorHost, Site } from "./site/site.js";
import type { Line, Wire } from "./site/wire.js";

export interface Scene {
  site: Site;
  operator: Operator;
  /** Executor processes that were cut off for longer than their lease, and so may have lost runs. */
  cutOff: Set<string>;
  /** When the database's clock went ahead for good, in machine time, and by how much in all. */
  clockSteps: { at: number; aheadMs: number }[];
}

/** Two faults never have the same target at once. */
export type Target = "admin" | "executor" | "http" | "database" | "load";

export interface Fault {
  target: Target;
  /** The range of its length, in seconds. */
  seconds: [number, number];
  needs?: "clocks" | "disks" | "server";
  /** So long that a round has it only once. */
  once?: boolean;
  /** Resolves when it is over, with false if it found no moment to strike. */
  inject(scene: Scene, index: number, ms: number): Promise<unknown>;
}

type Injection<Host> = (host: Host, ms: number, scene: Scene) => Promise<unknown>;
type More = Pick<Fault, "needs" | "once">;

function faultsOf<Host>(target: Target, find: (site: Site, index: number) => Host | undefined) {
  return (seconds: [number, number], inject: Injection<Host>, more: More = {}): Fault => ({
    target,
    seconds,
    inject: (scene, index, ms) => inject(find(scene.site, index) as Host, ms, scene),
    ...more,
  });
}

const admin = faultsOf<AdminHost>("admin", (site, index) => site.admins[index]);
const executor = faultsOf<ExecutorHost>("executor", (site, index) => site.executors[index]);
const http = faultsOf<Member>("http", (site, index) => site.httpExecutors[index]);
const database = faultsOf<Site>("database", (site) => site);
const load = faultsOf<Site>("load", (site) => site);

async function during(ms: number, begin: () => unknown, end: () => unknown): Promise<void> {
  await begin();
  await sleep(ms);
  await end();
}

const freeze = (member: Member, ms: number): Promise<void> =>
  during(
    ms,
    () => member.signal("SIGSTOP"),
    () => member.signal("SIGCONT"),
  );

const stall = (wire: Wire, ms: number, ...ends: ("client" | "server")[]): Promise<void> =>
  during(
    ms,
    () => wire.stall(...ends),
    () => wire.stall(),
  );

/** Strikes as the admin sends such a statement. */
async function atStatement(wire: Wire, statement: RegExp, strike: (line: Line) => unknown): Promise<unknown> {
  const struck = new Promise<{ done: unknown }>((resolve) => {
    wire.tap = (data, line) => {
      if (!statement.test(data.toString("latin1", 0, 400))) return;
      wire.tap = undefined;
      resolve({ done: strike(line) });
    };
  });
  const outcome = await Promise.race([struck, sleep(5 * SECOND, undefined, { ref: false })]);
  wire.tap = undefined;
  return outcome ? outcome.done : false;
}

const [LOCKING, COMMIT, READING_DUE_JOBS] = [/partition_lock.*for update/, /commit\0?$/, /select .*next_fire_at/];
const freezeInTransaction: Injection<AdminHost> = ({ member, toDatabase }, ms) =>
  atStatement(toDatabase, LOCKING, () => freeze(member, ms));
/** While its pre-read waits, the woken admin makes no run that the unique key would stop. Only its epoch stops it. */
const freezeThenReadSlowly: Injection<AdminHost> = async ({ member, toDatabase }, ms) => {
  // A query that is under way would time out, and end the admin's term before its epoch is looked at.
  for (let busy = true, tries = 0; busy && tries < 30; tries++) {
    busy = false;
    toDatabase.tap = () => {
      busy = true;
    };
    await sleep(100);
  }
  await freeze(member, ms);
  await atStatement(toDatabase, READING_DUE_JOBS, ({ server }) =>
    during(
      SECOND,
      () => server.pause(),
      () => server.resume(),
    ),
  );
};
const killDatabase: Injection<Site> = async (site, ms) => site.databaseServer?.restart("SIGKILL", ms);

const wrongClock =
  (seconds: number): Injection<AdminHost | ExecutorHost> =>
  ({ clock }, ms) =>
    during(
      ms,
      () => clock.set(ms % 2 ? seconds : -seconds),
      () => clock.set(0),
    );

/** The operator waits until every admin has had time to follow. */
async function moveDatabaseClock({ operator }: Scene, move: () => Promise<unknown>): Promise<void> {
  operator.paused = true;
  await operator.idle();
  await move();
  await sleep(10 * SECOND);
  operator.paused = false;
}

/** The results that pile up while its stream is stalled go to the executor's disk. */
const withResultsWaiting = async ({ balancer }: ExecutorHost, ms: number, then?: () => unknown): Promise<void> => {
  balancer.stall("client");
  await sleep(ms);
  await then?.();
  balancer.stall();
};

export const FAULTS = {
  "admin-killed": admin([0, 9], ({ member }, ms) => member.restart("SIGKILL", ms)),
  "admin-killed-at-commit": admin([0, 3], ({ member, toDatabase }, ms) =>
    atStatement(toDatabase, COMMIT, () => member.restart("SIGKILL", ms)),
  ),
  "admin-restarted": admin([0, 1], ({ member }, ms) => member.restart("SIGTERM", ms)),
  "admin-frozen": admin([7, 12], ({ member }, ms) => freeze(member, ms)),
  "admin-frozen-then-reading-slowly": admin([9, 10], freezeThenReadSlowly),
  "admin-frozen-in-transaction": admin([2, 12], freezeInTransaction),
  "admin-frozen-60s": admin([60, 60], ({ member }, ms) => freeze(member, ms), { once: true }),
  "admin-frozen-in-transaction-60s": admin([60, 60], freezeInTransaction, { once: true }),
  "admin-clock-2s-off": admin([3, 8], wrongClock(2), { needs: "clocks" }),
  "admin-clock-1h-off": admin([3, 8], wrongClock(3600), { needs: "clocks" }),
  "commit-reply-lost": admin([0, 0], ({ toDatabase }) =>
    atStatement(toDatabase, COMMIT, (line) => Object.assign(line, { losesReply: true })),
  ),
  "database-link-cut": admin([0, 0], async ({ toDatabase }) => toDatabase.cut()),
  "database-link-half-open": admin([0, 1], async ({ toDatabase }, ms) =>
    toDatabase.halfOpen(ms % 2 ? "client" : "server"),
  ),
  "database-link-stalled": admin([1, 9], ({ toDatabase }, ms) => stall(toDatabase, ms, "client", "server")),
  "peer-link-cut": admin([0, 0], async ({ fromPeers }) => fromPeers.cut()),
  "peer-link-half-open": admin([0, 1], async ({ fromPeers }, ms) => fromPeers.halfOpen(ms % 2 ? "client" : "server")),
  "peer-link-stalled": admin([1, 5], ({ fromPeers }, ms) => stall(fromPeers, ms, "client", "server")),

  "executor-killed": executor([0, 3], ({ member }, ms) => member.restart("SIGKILL", ms)),
  "executor-restarted": executor([0, 1], ({ member }, ms) => member.restart("SIGTERM", ms)),
  "executor-killed-with-results-on-disk": executor([2, 3], async (host, ms) => {
    await withResultsWaiting(host, ms, () => host.member.stop("SIGKILL"));
    await host.member.start();
  }),
  "executor-disk-full": executor(
    [2, 4],
    (host, ms) => {
      host.disk.fill();
      return withResultsWaiting(host, ms, () => host.disk.repair());
    },
    { needs: "disks" },
  ),
  "executor-disk-read-only": executor(
    [2, 4],
    async (host, ms) => host.disk.makeReadOnly() && withResultsWaiting(host, ms, () => host.disk.repair()),
    { needs: "disks" },
  ),
  "executor-loop-blocked": executor(
    [36, 36],
    ({ member }, _ms, { site }) => {
      member.signal("SIGUSR2");
      return sleep(site.options.leaseMs * 1.2 + SECOND);
    },
    { once: true },
  ),
  "executor-frozen-past-lease": executor(
    [40, 40],
    ({ member }, _ms, { site, cutOff }) => {
      cutOff.add(member.life.name);
      return freeze(member, site.options.leaseMs * 1.3);
    },
    { once: true },
  ),
  "executor-clock-2s-off": executor([3, 8], wrongClock(2), { needs: "clocks" }),
  "executor-clock-1h-off": executor([3, 8], wrongClock(3600), { needs: "clocks" }),
  "executor-not-reading": executor([2, 8], ({ balancer }, ms) => stall(balancer, ms, "server")),
  "stream-cut": executor([0, 0], async ({ balancer }) => balancer.cut()),
  "stream-half-open": executor([7, 8], ({ balancer }, ms) => {
    balancer.halfOpen(ms % 2 ? "client" : "server");
    return sleep(ms);
  }),
  "stream-stalled": executor([1, 8], ({ balancer }, ms) => stall(balancer, ms, "client", "server")),

  "http-executor-killed": http([0, 3], (member, ms) => member.restart("SIGKILL", ms)),
  "http-executor-frozen": http([1, 6], freeze),

  "database-killed": database([0, 3], killDatabase, { needs: "server" }),
  "database-away-2min": database([120, 120], killDatabase, { needs: "server", once: true }),
  "database-frozen": database([1, 8], (site, ms) => freeze(site.databaseServer as Member, ms), { needs: "server" }),
  "database-slow": database([5, 15], ({ admins }, ms) => {
    const delay = (delayMs: number) => (): unknown =>
      admins.map(({ toDatabase }) => Object.assign(toDatabase, { delayMs }));
    return during(ms, delay(50), delay(0));
  }),
  "database-full": database(
    [30, 30],
    ({ databaseDisk: disk }, ms) =>
      during(
        ms,
        () => disk.fill(),
        () => disk.repair(),
      ),
    { needs: "disks", once: true },
  ),
  "database-clock-1h-back": database(
    [5, 5],
    ({ databaseClock: clock }, ms, scene) => {
      const step = (seconds: number) => (): void => clock.set(clock.seconds + seconds);
      return moveDatabaseClock(scene, () => during(ms, step(-3600), step(3600)));
    },
    { needs: "clocks", once: true },
  ),
  "database-clock-1h-ahead": database(
    [0, 0],
    ({ databaseClock: clock }, _ms, scene) =>
      moveDatabaseClock(scene, async () => {
        scene.clockSteps.push({ at: machineTime(), aheadMs: (clock.seconds + 3600) * SECOND });
        clock.set(clock.seconds + 3600);
      }),
    { needs: "clocks", once: true },
  ),

  overload: load([20, 20], (_site, ms, { operator }) => operator.surge(ms), { once: true }),
} satisfies Record<string, Fault>;

export type FaultName = keyof typeof FAULTS;
