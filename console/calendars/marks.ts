import type { CalendarSpec } from "../../proto/gen/tickwheel/v1/calendar.js";
import { stretchesOf } from "../../proto/stretches.js";
import { DAY } from "../../proto/time.js";

const KINDS = ["excluded", "added"] as const;
const byDate = (a: Mark, b: Mark): number => (a.date < b.date ? -1 : 1);

export type MarkKind = (typeof KINDS)[number];

export interface Mark {
  date: string;
  /** Without one, the date is an ordinary day again. */
  kind?: MarkKind;
  note: string;
}

export function marksOf(spec: CalendarSpec | undefined): Mark[] {
  return KINDS.flatMap((kind) => spec?.[kind].map((day) => ({ ...day, kind })) ?? []);
}

/** By date. Of two marks on one date the later holds. */
export function settle(marks: Mark[]): Mark[] {
  const last = new Map(marks.map((mark) => [mark.date, mark]));
  return [...last.values()].filter(({ kind }) => kind).sort(byDate);
}

export function toCalendarSpec(title: string, marks: Mark[]): CalendarSpec {
  const of = (wanted: MarkKind) => marks.flatMap(({ date, kind, note }) => (kind === wanted ? { date, note } : []));
  return { title, excluded: of("excluded"), added: of("added") };
}

/** The first year from this one on that has a mark, or else the last that has. */
export function firstYearAhead(marks: Mark[]): number {
  const thisYear = new Date().getFullYear();
  const years = settle(marks).map(({ date }) => Number.parseInt(date, 10));
  return years.find((year) => year >= thisYear) ?? years.at(-1) ?? thisYear;
}

/** Both ends are included. */
export function datesBetween(first: string, last: string): string[] {
  const start = Date.parse(first);
  const length = (Date.parse(last) - start) / DAY + 1;
  return Array.from({ length }, (_, index) => new Date(start + index * DAY).toISOString().slice(0, 10));
}

/** Neighbouring dates with the same kind and note, as one. */
export function joinMarks(settled: Mark[]): (Mark & { last: string })[] {
  return KINDS.flatMap((kind) => stretchesOf(settled.filter((mark) => mark.kind === kind))).sort(byDate);
}
