import type { Clock } from "../../../admin/index.js";

export const [LEAST_ROOM, MOST_ROOM] = [1024, 4096];
const PERIOD_MS = 200;

/**
 * How many runs may be marked as sent and have no receipt yet. A crash leaves these in doubt, so there are few: more
 * only for an executor that is taking as many in a fifth of a second, and would otherwise sit idle during each commit.
 */
export class Window {
  #period = 0;
  #receipts = 0;
  #receiptsBefore = 0;

  constructor(private readonly clock: Clock) {}

  get size(): number {
    this.#turn();
    return Math.min(MOST_ROOM, Math.max(LEAST_ROOM, this.#receipts, this.#receiptsBefore));
  }

  accepted(): void {
    this.#turn();
    this.#receipts++;
  }

  #turn(): void {
    const period = Math.floor(this.clock.monotonic() / PERIOD_MS);
    if (period === this.#period) return;
    this.#receiptsBefore = period === this.#period + 1 ? this.#receipts : 0;
    this.#receipts = 0;
    this.#period = period;
  }
}
