import type { Calendar, CalendarSpec, UpdateCalendarResponse } from "../../proto/gen/tickwheel/v1/calendar.js";
import { details, table } from "../table.js";
import { formatTime } from "../times.js";
import { stretches } from "./stretches.js";

const LISTS = ["excluded", "added"] as const;

export function calendarTable(calendars: Calendar[]): string {
  return table(
    calendars,
    {
      NAME: (calendar) => calendar.name,
      TITLE: (calendar) => calendar.spec?.title,
      EXCLUDED: (calendar) => calendar.excludedCount,
      ADDED: (calendar) => calendar.addedCount,
      "LAST DATE": (calendar) => calendar.lastDate,
    },
    "No calendars.",
  );
}

export function calendarDetails({ name, spec, version, updatedAt }: Calendar): string {
  const facts = details({ Name: name, Title: spec?.title, Version: version, Changed: formatTime(updatedAt) });
  return `${facts}\n\n${dateTable(spec)}`;
}

export function dateTable(spec: CalendarSpec | undefined): string {
  const rows = LISTS.flatMap((list) => stretches(spec?.[list] ?? []).map((dates) => ({ ...dates, list })));
  rows.sort((a, b) => (a.date < b.date ? -1 : 1));
  return table(rows, { DATES: (row) => row.date, ARE: (row) => row.list, NOTE: (row) => row.note }, "No dates.");
}

/** What a change did, or would do. */
export function changeNews(response: UpdateCalendarResponse, isNew: boolean, dryRun = false): string {
  const { name, excludedCount, addedCount } = response.calendar as Calendar;
  const verb = (dryRun ? ["Would change", "Would create"] : ["Changed", "Created"])[Number(isNew)];
  const what = response.changed ? `${verb} calendar ${name}` : `Calendar ${name} is unchanged`;
  const pending = response.pending ? " Some jobs have yet to follow it, and will once their admin is back." : "";
  return `${what}: ${excludedCount} excluded, ${addedCount} added.${pending}`;
}
