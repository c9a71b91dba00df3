import ICAL from "ical.js";
import { DAY, SECOND } from "../../../proto/time.js";
import { LAST_CALENDAR_YEAR } from "../../schedule/calendar-days.js";
import { instantOf, offsetAt } from "../../schedule/local-time.js";
import { cleanTimeZone } from "../../schedule/time-zone.js";
import type { DateRange } from "../dates.js";
import type { CalendarFile } from "./read.js";

export interface Occurrences {
  /** `source` is the event, or the exception that stands in for it that time. */
  all: (DateRange & { source: ICAL.Component })[];
  /** It goes on repeating after the last year. */
  cutShort: boolean;
}

const LAST_DAY = Date.UTC(LAST_CALENDAR_YEAR, 11, 31) / DAY;

/** The dates that an event touches, each time that it takes place. */
export function occurrences(component: ICAL.Component, exceptions: ICAL.Component[], file: CalendarFile): Occurrences {
  for (const each of [component, ...exceptions]) checkDates(each);
  const event = new ICAL.Event(component, { exceptions });
  const repeats = component.hasProperty("rrule");
  // The library would leave out the start of an event that has only RDATEs.
  if (!repeats && component.hasProperty("rdate")) component.addPropertyWithValue("rdate", event.startDate);
  const all: Occurrences["all"] = [];
  const starts = event.iterator();
  for (let start = starts.next(); start; start = starts.next()) {
    const time = start instanceof ICAL.Period ? start.start : start;
    if (repeats && time.year > file.throughYear) return { all, cutShort: true };
    if (isRolledOver(time, event)) continue;
    const { item, startDate, endDate } = event.getOccurrenceDetails(time);
    const source = item.component;
    const first = Math.floor(wallClock(startDate, source, file) / DAY);
    // The end is not part of the event.
    const end = wallClock(start instanceof ICAL.Period ? start.getEnd() : endDate, source, file) - 1;
    const last = Math.max(first, Math.floor(end / DAY));
    if (last >= 0 && first <= LAST_DAY) all.push({ first: Math.max(first, 0), last: Math.min(last, LAST_DAY), source });
  }
  return { all, cutShort: false };
}

/** A yearly 29 February has no turn in other years, where the library gives 1 March. */
function isRolledOver(time: ICAL.Time, { component, startDate }: ICAL.Event): boolean {
  const rule = component.getFirstPropertyValue("rrule") as ICAL.Recur | null;
  if (rule?.freq !== "YEARLY" || component.hasProperty("rdate")) return false;
  const { BYDAY, BYYEARDAY, BYWEEKNO, BYMONTHDAY = [startDate.day] } = rule.parts;
  return !(BYDAY ?? BYYEARDAY ?? BYWEEKNO) && BYMONTHDAY.every((day) => day > 28 && day !== time.day);
}

/** The library would roll 30 February over into March. */
function checkDates(event: ICAL.Component): void {
  if (!event.hasProperty("dtstart")) throw new Error("it has no DTSTART");
  for (const name of ["dtstart", "dtend"]) {
    const property = event.getFirstProperty(name);
    const written = String(property?.toJSON()[3]).slice(0, 10);
    if (property && !String(property.getFirstValue()).startsWith(written))
      throw new Error(`its ${name.toUpperCase()} is not a date such as 20271001`);
  }
  const { startDate, endDate } = new ICAL.Event(event, { exceptions: [] });
  if (endDate.compare(startDate) < 0) throw new Error("it ends before it starts");
}

/** What the clocks show at that time, in the zone where it gets its date. */
function wallClock(time: ICAL.Time, event: ICAL.Component, { timeZone, clusterZone }: CalendarFile): number {
  const written = Date.UTC(time.year, time.month - 1, time.day, time.hour, time.minute, time.second);
  if (time.isDate) return written;
  const inZone = (instant: number, zone: string): number => instant + offsetAt(instant, zone);
  if (time.zone === ICAL.Timezone.utcTimezone) {
    const fileZone = String(event.parent.getFirstPropertyValue("x-wr-timezone") ?? clusterZone);
    return inZone(written, timeZone || cleanTimeZone("X-WR-TIMEZONE", fileZone));
  }
  const ownZone = event.getFirstProperty("dtstart")?.getFirstParameter("tzid");
  if (!timeZone || !ownZone) return written;
  const defined = time.zone !== ICAL.Timezone.localTimezone;
  return inZone(defined ? time.toUnixTime() * SECOND : instantOf(written, cleanTimeZone("TZID", ownZone)), timeZone);
}
