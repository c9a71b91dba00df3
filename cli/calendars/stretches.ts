import type { CalendarDate } from "../../proto/gen/tickwheel/v1/calendar.js";
import { stretchesOf } from "../../proto/stretches.js";

/** Neighbouring dates with one note, as a range. They are given in order. */
export function stretches(dates: CalendarDate[]): CalendarDate[] {
  return stretchesOf(dates).map(({ date, last, note }) => ({ date: date === last ? date : `${date}..${last}`, note }));
}
