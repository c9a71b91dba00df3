import { TaskState } from "../../proto/gen/tickwheel/v1/flow.js";
import { Origin, originFromJSON, originToNumber } from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../proto/time.js";
import { deleteMany } from "../../sql/batch.js";
import { readInbox } from "../../sql/inbox.js";
import { partitionOf } from "../../sql/partitions.js";
import { Repeater } from "../base/service.js";
import type { Changes } from "../cluster/changes.js";
import type { Term } from "../cluster/term.js";
import { type EarlierFiring, findEarlierFiring } from "../flows/earlier-firing.js";
import type { Letter } from "../flows/letters.js";
import { MAX_OPEN_RUNS } from "./firings.js";
import { Firing } from "./live-firing.js";

const PAGE = 5000;

/** Carries firings and flows' letters to jobs that are not at hand: another admin's, or one that is not in memory. */
export class Inbox {
  readonly repeater: Repeater;
  #announced?: { changes: Changes; mayBeOwn: boolean };

  constructor(private readonly term: Term) {
    this.repeater = new Repeater(term, "Reading the inbox", SECOND, () => this.#pass());
  }

  /** Fires the job in the commit that is gathering, or leaves word in it for the job's owner. */
  post(jobId: number, origin: Origin, originId: number): void {
    const { clock, firings, jobs, ledger } = this.term;
    const job = jobs.peek(jobId);
    if (job?.app.partition.stage === "ready" && origin !== Origin.UNSPECIFIED) {
      return void firings.fire(new Firing(job, origin, originId, clock.now()));
    }
    const row = { job_id: jobId, origin: originToNumber(origin), origin_id: originId, app_id: null, letter: null };
    ledger.changes.append("job_inbox", row);
    this.#announce(true);
  }

  /** The same for a letter. With `appId` it is for that app's owner, whatever has become of the job. */
  send(jobId: number, appId: number | undefined, letter: Letter): void {
    const { jobs, ledger, partitions } = this.term;
    const startsAfresh = letter.kind === "start" && !letter.resumes;
    const partition = startsAfresh ? jobs.peek(jobId)?.app.partition : appId && partitions.get(partitionOf(appId));
    if (partition && partition.stage === "ready") {
      this.#deliver(jobId, letter);
      return;
    }
    const address = { job_id: jobId, origin: 0, origin_id: 0, app_id: appId ?? null };
    ledger.changes.append("job_inbox", () => ({ ...address, letter: JSON.stringify(letter) }));
    // That a task has been fired can wait for the next pass, and would hold up the news of its end.
    if (letter.kind !== "report" || letter.state !== TaskState.RUNNING) this.#announce(appId === undefined);
  }

  /** Has the admins read the inbox after the commit that is gathering. This one does only if the row may be its own. */
  #announce(mayBeOwn: boolean): void {
    const { ledger, setting } = this.term;
    const { changes } = ledger;
    if (this.#announced?.changes !== changes) {
      const announced = { changes, mayBeOwn };
      this.#announced = announced;
      ledger.afterCommit(() => {
        setting.nudgePeers(true);
        if (announced.mayBeOwn) this.repeater.wake();
      });
    }
    this.#announced.mayBeOwn ||= mayBeOwn;
  }

  #deliver(jobId: number, letter: Letter, earlier?: EarlierFiring): void {
    const { flows, jobs, tasks } = this.term;
    if (letter.kind === "start") tasks.start(jobs.peek(jobId), letter, earlier);
    else if (letter.kind === "cancel") tasks.cancel(jobs.peekEvenIfDeleted(jobId), letter);
    else flows.get(letter.runId)?.hear(letter);
  }

  async #pass(): Promise<void> {
    const { clock, database, firings, jobs, ledger, runs } = this.term;
    const partitions = this.term.readyPartitions();
    if (!partitions.length || runs.size >= MAX_OPEN_RUNS) return;
    const rows = await readInbox(
      database,
      partitions.map(({ id }) => id),
      PAGE,
    );
    if (!rows.length) return;
    const letters = rows.map((row): Letter | undefined => row.letter && JSON.parse(row.letter));
    const resumed = new Map<Letter, EarlierFiring | undefined>();
    for (const letter of letters)
      if (letter?.kind === "start" && letter.resumes)
        resumed.set(letter, await findEarlierFiring(database, letter.resumes));
    await jobs.load([...new Set(rows.filter((row) => row.app_id === null).map((row) => row.job_id))]);

    const done: number[] = [];
    for (const [index, row] of rows.entries()) {
      const [job, letter, appId] = [jobs.peek(row.job_id), letters[index], row.app_id ?? row.job_app_id];
      if (appId !== null) {
        // A partition that changed hands meanwhile may have had these rows taken by its other owner.
        const partition = partitions.find(({ id }) => id === partitionOf(appId));
        if (partition?.stage !== "ready" || (row.app_id === null && job?.app.partition !== partition)) continue;
        if (job && row.origin) firings.fire(new Firing(job, originFromJSON(row.origin), row.origin_id, clock.now()));
      }
      if (letter) this.#deliver(row.job_id, letter, resumed.get(letter));
      done.push(row.id);
    }
    ledger.changes.steps.push((trx) => deleteMany(trx, "job_inbox", "id", done));
    await ledger.committed();
    if (done.length === PAGE) this.repeater.wake();
  }
}
