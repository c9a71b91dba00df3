import type { CalendarDate } from "../../proto/gen/tickwheel/v1/calendar.js";
import { DAY } from "../../proto/time.js";

/** Neighbouring dates with one note, as a range. They are given in order. */
export function stretches(dates: CalendarDate[]): CalendarDate[] {
  const all: { first: string; last: string; note: string }[] = [];
  for (const { date, note } of dates) {
    const open = all.at(-1);
    if (open?.note === note && Date.parse(open.last) + DAY === Date.parse(date)) open.last = date;
    else all.push({ first: date, last: date, note });
  }
  return all.map(({ first, last, note }) => ({ date: first === last ? first : `${first}..${last}`, note }));
}
