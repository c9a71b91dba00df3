import type { Command } from "commander";
import type { Calendar, CalendarSpec } from "../../proto/gen/tickwheel/v1/calendar.js";
import { readText } from "../input.js";
import { printableLine } from "../printable.js";
import { remote } from "../remote.js";
import { wholeNumber } from "../values.js";
import { CalendarFile, writeCalendarFile } from "./calendar-file.js";
import { putCalendar } from "./put.js";
import { dateTable } from "./views.js";

interface ImportOptions {
  replace?: boolean;
  added?: boolean;
  timeZone?: string;
  throughYear?: number;
  dryRun?: boolean;
}

export function defineImport(command: Command): void {
  command
    .description("Put the dates of an iCalendar file or a list into a calendar, which is created if need be.")
    .argument("<name>", "the calendar")
    .argument("<file>", '.ics, .csv or text; "-" is standard input')
    .option("--replace", "drop the dates that the file does not have")
    .option("--added", "dates that the file does not mark are working days (default: days off)")
    .option("--time-zone <zone>", "where events with a time of day get their dates (default: their own)")
    .option("--through-year <year>", "follow repeating events this far (default: ten years on)", wholeNumber(1))
    .option("--dry-run", "show the dates that the file has, but change nothing");
  remote<ImportOptions, [string, string]>(command, async ({ client, options, show }, name, file) => {
    const { replace, added, timeZone, throughYear, dryRun } = options;
    const text = await readText(file);
    const parsed = await client.calendar.parseCalendar({ text, unmarkedAreAdded: added, timeZone, throughYear });
    for (const warning of parsed.warnings) console.error("note: %s", printableLine(warning));
    const spec = parsed.spec as CalendarSpec;
    // A calendar that exists keeps its title.
    const updateMask = ["excluded", "added"];
    const { response, news } = await putCalendar(client, { name, spec, updateMask, merge: !replace, dryRun });
    show(dryRun ? parsed : (response ?? parsed), dryRun ? `${dateTable(spec)}\n\n${news}` : news);
  });
}

export function defineApply(command: Command): void {
  command
    .description("Make calendars as a YAML file defines them. Others stay as they are.")
    .requiredOption("-f, --file <file>", 'YAML or JSON; "-" is standard input')
    .option("--dry-run", "check it and say which would change, but change nothing");
  remote<{ file: string; dryRun?: boolean }>(command, async ({ client, options: { file, dryRun }, json, show }) => {
    for (const calendar of new CalendarFile(file === "-" ? "stdin" : file, await readText(file)).calendars) {
      const { response, news } = await putCalendar(client, { ...calendar, dryRun });
      if (response || !json) show(response ?? {}, news);
    }
  });
}

export function defineExport(command: Command): void {
  command.description('Print calendars as a file for "calendar apply".').argument("[names...]", "default: all");
  remote<object, [string[]]>(command, async ({ client, json, show }, given) => {
    const names = given.length ? given : (await client.calendar.listCalendars({})).calendars.map(({ name }) => name);
    const calendars: Calendar[] = [];
    for (const name of names) {
      const response = await client.calendar.getCalendar({ name });
      calendars.push(response.calendar as Calendar);
      if (json) show(response, "");
    }
    if (!json) process.stdout.write(writeCalendarFile(calendars));
  });
}
