import type { CalendarDate } from "./gen/tickwheel/v1/calendar.js";
import { DAY } from "./time.js";

/** Neighbouring dates with one note, each as the first of them and the `last`. They are given in order. */
export function stretchesOf<Day extends CalendarDate>(dates: Day[]): (Day & { last: string })[] {
  const all: (Day & { last: string })[] = [];
  for (const day of dates) {
    const open = all.at(-1);
    if (open?.note === day.note && Date.parse(open.last) + DAY === Date.parse(day.date)) open.last = day.date;
    else all.push({ ...day, last: day.date });
  }
  return all;
}
