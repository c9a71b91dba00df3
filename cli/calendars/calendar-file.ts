// Calendars as code: a YAML file with a list under "calendars".
import { isScalar, isSeq, type Node, stringify } from "yaml";
import { line, plainName } from "../../admin/base/input.js";
import { DateBook, MAX_NOTE_LENGTH } from "../../admin/calendars/date-book.js";
import { readRange } from "../../admin/calendars/dates.js";
import { TickwheelError } from "../../proto/errors.js";
import type { Calendar, CalendarDate, CalendarSpec } from "../../proto/gen/tickwheel/v1/calendar.js";
import { type Path, Source } from "../job-files/source.js";
import { stretches } from "./stretches.js";

export interface CalendarDefinition {
  name: string;
  spec: CalendarSpec;
}

/** Checks all that the admin would, so that a mistake has its line and nothing is applied before it is found. */
export class CalendarFile {
  readonly calendars: CalendarDefinition[] = [];
  readonly #source: Source;

  constructor(name: string, text: string) {
    this.#source = new Source(name, text);
    const { root } = this.#source;
    const { calendars } = root ? this.#fields(root, ["calendars"], []) : {};
    if (!calendars) throw this.#source.errorAbout(["calendars"], 'The file needs a list under "calendars:".');
    for (const [index, node] of this.#items(calendars, ["calendars"])) this.#calendar(node, ["calendars", index]);
  }

  #calendar(node: Node, path: Path): void {
    const fields = this.#fields(node, ["name", "title", "excluded", "added"], path);
    const name = this.#text(fields.name, [...path, "name"], (text) => plainName("name", text));
    if (this.calendars.some((other) => other.name === name))
      throw this.#source.errorAbout([...path, "name"], "This calendar is given twice: keep one.");
    const book = new DateBook();
    for (const mark of ["excluded", "added"] as const) {
      for (const [index, item] of this.#items(fields[mark], [...path, mark])) {
        const at = [...path, mark, index];
        const entry = isScalar(item) ? { date: item } : this.#fields(item, ["date", "note"], at);
        const note = this.#text(entry.note, at, (text) => line("note", text, MAX_NOTE_LENGTH));
        this.#text(entry.date, at, (text) => book.add(readRange(text, "date"), { mark, note }, "date"));
      }
    }
    const title = this.#text(fields.title, [...path, "title"], (text) => line("title", text, 255));
    this.calendars.push({ name, spec: book.toSpec(title) });
  }

  #fields(node: Node, known: string[], path: Path): Record<string, Node | undefined> {
    const entries = [...this.#source.entries(node, path)].filter(([, { name }]) => path.length || !/^x-/i.test(name));
    const [, unknown] = entries.find(([name]) => !known.includes(name)) ?? [];
    if (unknown)
      throw this.#source.error(
        unknown.key,
        [...path, unknown.name],
        `There is no such field: use ${known.join(", ")}.`,
      );
    return Object.fromEntries(entries.map(([name, { value }]) => [name, value]));
  }

  #items(node: Node | undefined, path: Path): [number, Node][] {
    if (node && !isSeq(node)) throw this.#source.error(node, path, 'Write a list here, with "- " before each item.');
    return (node?.items ?? []).map((given, index) => {
      const item = this.#source.resolve(given);
      if (!item) throw this.#source.error(given as Node, [...path, index], "This item is empty: take it out.");
      return [index, item];
    });
  }

  #text<T>(node: Node | undefined, path: Path, read: (text: string) => T): T {
    if (node && !isScalar(node)) throw this.#source.error(node, path, "This must be one value.");
    try {
      return read(String(node?.value ?? ""));
    } catch (error) {
      if (!(error instanceof TickwheelError)) throw error;
      throw this.#source.errorAbout(path, error.message.replace(/^date: /, ""));
    }
  }
}

export function writeCalendarFile(calendars: Calendar[]): string {
  const written = (dates: CalendarDate[] = []): unknown[] | undefined =>
    dates.length ? stretches(dates).map((entry) => (entry.note ? entry : entry.date)) : undefined;
  const all = calendars.map(({ name, spec }) => ({
    name,
    title: spec?.title || undefined,
    excluded: written(spec?.excluded),
    added: written(spec?.added),
  }));
  return stringify({ calendars: all }, { lineWidth: 0 });
}
