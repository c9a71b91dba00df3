import type { Command } from "commander";
import { type Calendar, CalendarSpec } from "../../proto/gen/tickwheel/v1/calendar.js";
import { defineApply, defineExport, defineImport } from "../calendars/files.js";
import { calendarDetails, calendarTable, changeNews } from "../calendars/views.js";
import { usageError } from "../errors.js";
import { examples } from "../help.js";
import { confirm } from "../input.js";
import { remote } from "../remote.js";

interface Options {
  title?: string;
  exclude?: string[];
  add?: string[];
  note?: string;
  remove?: string[];
}

export function define(command: Command): void {
  const list = command.command("list").alias("ls").description("List the calendars.");
  remote(list, async ({ client, show }) => {
    const response = await client.calendar.listCalendars({});
    show(response, calendarTable(response.calendars));
  });

  const get = command.command("get").alias("show").description("Show a calendar's dates.").argument("<name>");
  remote<object, [string]>(get, async ({ client, show }, name) => {
    const response = await client.calendar.getCalendar({ name });
    show(response, calendarDetails(response.calendar as Calendar));
  });

  const create = command.command("create").alias("add").description("Make a calendar.");
  remote<Options, [string]>(withDates(create), async ({ client, options, show }, name) => {
    const response = await client.calendar.createCalendar({ name, spec: specFrom(options) });
    show(response, changeNews({ ...response, changed: true, pending: false }, true));
  });

  const update = command.command("update").alias("edit").description("Change some dates, for all jobs that use them.");
  withDates(update).option("--remove <dates>", "make these ordinary days again", dateList);
  remote<Options, [string]>(update, async ({ client, options, show }, name) => {
    const { title, exclude, add, remove } = options;
    if (!(title || exclude || add || remove)) throw usageError("Give --exclude, --add, --remove or --title.");
    const response = await client.calendar.updateCalendar({ name, spec: specFrom(options), remove, merge: true });
    show(response, changeNews(response, false));
  });

  defineImport(command.command("import"));
  defineApply(command.command("apply"));
  defineExport(command.command("export"));

  const remove = command.command("delete").alias("rm").description("Delete a calendar that no job uses.");
  remove.argument("<name>").option("-y, --yes", "do not ask");
  remote<{ yes?: boolean }, [string]>(remove, async ({ client, options, show }, name) => {
    await confirm(`Delete calendar ${name}?`, options.yes);
    show(await client.calendar.deleteCalendar({ name }), `Deleted calendar ${name}.`);
  });

  examples(
    command,
    "calendar create cn --exclude 2027-10-01..2027-10-07 --add 2027-10-09",
    "calendar import cn holidays.ics --dry-run",
    "calendar update cn --exclude 2027-12-31 --note Stocktaking",
    "job update billing/invoices --calendar cn",
  );
}

function withDates(command: Command): Command {
  return command
    .argument("<name>")
    .option("--title <text>", "for people")
    .option("--exclude <dates>", "days off, such as 2027-01-01,2027-10-01..2027-10-07", dateList)
    .option("--add <dates>", "working days outside the usual week", dateList)
    .option("--note <text>", "for these dates, such as the holiday's name");
}

/** The comma of "Oct 1, 2027" parts no dates. */
function dateList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[,，、;](?! ?\d{4} *(?:$|[,，、;]|\.\.))/).filter((date) => date.trim())];
}

function specFrom({ title, exclude, add, note }: Options): CalendarSpec {
  const noted = (dates: string[] = []): { date: string; note?: string }[] => dates.map((date) => ({ date, note }));
  return CalendarSpec.create({ title, excluded: noted(exclude), added: noted(add) });
}
