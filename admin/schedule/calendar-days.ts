import { DAY } from "../../proto/time.js";

/** The last year that a calendar can name. */
export const LAST_CALENDAR_YEAR = 2199;

/** Dates as days since 1970. */
export interface DayLists {
  excluded: number[];
  added: number[];
}

/** A month's dates as bits, with bit 0 for its first. */
export interface MonthMarks {
  excluded: number;
  added: number;
}

/** One version of a calendar's dates, which never change. All schedules that use it share the object. */
export class CalendarDays {
  static #made = 0;
  /** Counts up through the process. */
  readonly serial = ++CalendarDays.#made;
  /** This admin knows of a later version. */
  outdated = false;
  readonly #months = new Map<number, MonthMarks>();

  constructor(
    readonly name: string,
    readonly version: number,
    /** When it was saved. */
    readonly since: number,
    days: DayLists,
  ) {
    for (const list of ["excluded", "added"] as const) {
      for (const day of days[list]) {
        const start = monthStart(day);
        const marks = this.#months.get(start) ?? { excluded: 0, added: 0 };
        marks[list] |= 1 << (day - start);
        this.#months.set(start, marks);
      }
    }
  }

  /** Of the month that begins on this day, if it has any. */
  marks(start: number): MonthMarks | undefined {
    return this.#months.get(start);
  }

  excludes(day: number): boolean {
    const start = monthStart(day);
    return (((this.#months.get(start)?.excluded ?? 0) >>> (day - start)) & 1) === 1;
  }
}

function monthStart(day: number): number {
  return day + 1 - new Date(day * DAY).getUTCDate();
}
