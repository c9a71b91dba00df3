import ICAL from "ical.js";
import { messageOf, TickwheelError } from "../../../proto/errors.js";
import { groupBy } from "../../base/group-by.js";
import type { Mark } from "../date-book.js";
import { calendarErrors } from "../errors.js";
import { markOfName, OFF_SIGN } from "./marks.js";
import { occurrences } from "./occurrences.js";
import type { CalendarFile, Mention, Reading } from "./read.js";

const APPLE_MARKS: Record<string, Mark> = { "WORK-HOLIDAY": "excluded", "ALTERNATE-WORKDAY": "added" };
/** How Google's holiday feeds describe a festival that is no day off. */
const OBSERVANCE = /^(Observance|节庆|節慶)(\s|$)/;
const SHOWN_NAMES = 5;

export function readICalendar(file: CalendarFile): Reading {
  const calendars = explained("The iCalendar file", () => calendarsIn(file.text));
  const events = calendars.flatMap((calendar) => calendar.getAllSubcomponents("vevent"));
  const signsDaysOff = events.some(
    (event) => OFF_SIGN.test(textOf(event, "summary")) || appleMark(event) === "excluded",
  );
  const exceptions = groupBy(events.filter(isException), (event) => textOf(event, "uid"));
  const series = new Set(events.filter((event) => !isException(event)).map((event) => textOf(event, "uid")));
  const mentions: Mention[] = [];
  const leftOut = { cancelled: new Set<string>(), "not marked as days off": new Set<string>() };
  let endless = false;

  for (const event of events) {
    const uid = textOf(event, "uid");
    if (isException(event) && series.has(uid)) continue;
    const place = `The event "${textOf(event, "summary").slice(0, 100)}"`;
    const found = explained(place, () =>
      occurrences(event, isException(event) ? [] : (exceptions.get(uid) ?? []), file),
    );
    endless ||= found.cutShort;
    for (const { first, last, source } of found.all) {
      const note = textOf(source, "summary") || textOf(event, "summary");
      const mark = appleMark(source) ?? markOfName(note, first);
      if (isCancelled(event) || isCancelled(source)) leftOut.cancelled.add(note);
      else if (!mark && (signsDaysOff || OBSERVANCE.test(textOf(source, "description"))))
        leftOut["not marked as days off"].add(note);
      else mentions.push({ first, last, mark, note, place });
    }
  }

  const warnings = Object.entries(leftOut).flatMap(([why, names]) => {
    const shown = [...names].slice(0, SHOWN_NAMES).map((name) => JSON.stringify(name.slice(0, 100)));
    const more = names.size > SHOWN_NAMES ? ` and ${names.size - SHOWN_NAMES} more` : "";
    return names.size ? `Events that are ${why} were left out: ${shown.join(", ")}${more}.` : [];
  });
  if (endless) warnings.push(`Events that repeat were followed to the end of ${file.throughYear}.`);
  const [first] = calendars;
  return { title: first ? textOf(first, "x-wr-calname") || textOf(first, "name") : "", mentions, warnings };
}

function calendarsIn(text: string): ICAL.Component[] {
  const repaired = text
    .replace(/^(BEGIN|END):(\w+)[ \t]+$/gim, "$1:$2")
    // Many feeds leave out VALUE=DATE.
    .replace(
      /^(DTSTART|DTEND|EXDATE|RDATE|RECURRENCE-ID)(?:;VALUE=DATE)?:(\d{8}(?:,\d{8})*)[ \t]*$/gim,
      "$1;VALUE=DATE:$2",
    )
    .replace(/^(DTSTART|DTEND|EXDATE|RDATE|RECURRENCE-ID|RRULE|DURATION)\b(.*\S)[ \t]+$/gim, "$1$2");
  const parsed = ICAL.parse(repaired.trim());
  const roots = (typeof parsed[0] === "string" ? [parsed] : parsed) as unknown[][];
  const isCalendar = roots.every(([name]) => name === "vcalendar");
  return (isCalendar ? roots : [["vcalendar", [], roots]]).map((root) => new ICAL.Component(root));
}

function explained<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof TickwheelError) throw error;
    throw calendarErrors.CALENDAR_FILE_INVALID({ place, cause: messageOf(error).slice(0, 200) });
  }
}

function textOf(component: ICAL.Component, property: string): string {
  return String(component.getFirstPropertyValue(property) ?? "").trim();
}

function appleMark(event: ICAL.Component): Mark | undefined {
  return APPLE_MARKS[textOf(event, "x-apple-special-day").toUpperCase()];
}

function isException(event: ICAL.Component): boolean {
  return event.hasProperty("recurrence-id");
}

function isCancelled(event: ICAL.Component): boolean {
  return (
    textOf(event, "status").toUpperCase() === "CANCELLED" || textOf(event.parent, "method").toUpperCase() === "CANCEL"
  );
}
