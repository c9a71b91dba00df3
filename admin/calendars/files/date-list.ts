import { parse } from "csv-parse/sync";
import { messageOf } from "../../../proto/errors.js";
import type { Mark } from "../date-book.js";
import { type DateOrder, type DateRange, leadingRange, ordersShownBy, tidyDates, WEEKDAY } from "../dates.js";
import { calendarErrors } from "../errors.js";
import { markOfName, markOfWord } from "./marks.js";
import type { Mention, Reading } from "./read.js";

interface Row {
  cells: string[];
  place: string;
}

const START_HEADING = /\b(start|from|begin|first)|开始|起/i;
const END_HEADING = /\b(end|to\b|until|through|last)|结束|止/i;
const MARK_HEADING = /work|business|holiday|off|closed|open|休|班|假|工作/i;
const TYPE_HEADING = /^((day )?type|kind|mark|status|类型|类别|状态)$/i;
const FLAG = /^(true|false|yes|no|y|n|是|否|0|1)$/i;
const ONLY_WEEKDAY = new RegExp(`^${WEEKDAY}$`, "i");
const MAX_CELL_LENGTH = 2000;

/** Lines or CSV rows, each with a date or range, and perhaps a mark and a name. */
export function readDateList(text: string): Reading {
  const rows = rowsOf(text);
  const orders = ordersShownBy(rows.map(({ cells }) => tidyDates(cells.join(" "))).join("\n"));
  const order = orders.length === 1 ? orders[0] : undefined;
  const mentions: Mention[] = [];
  const warnings = order ? [`Dates with the year last were read with the ${order}, as one of them must be.`] : [];
  let headings: string[] = [];
  let section: Mark | undefined;
  for (const row of rows) {
    const found = mentionsIn(row, headings, order);
    const written = row.cells.filter(Boolean).join(", ");
    for (const mention of found) mentions.push({ ...mention, mark: mention.mark ?? section });
    if (found.length || row.cells.join() === headings.join()) continue;
    if (markOfWord(written)) section = markOfWord(written);
    else if (mentions.length || /^\d+([-/.月]\d|$)|^\d{5}/.test(tidyDates(written)))
      throw calendarErrors.DATE_INVALID({ place: row.place, value: written.slice(0, 100) });
    else {
      headings = row.cells;
      if (/\d/.test(written)) warnings.push(`${row.place} was taken for a heading: "${written.slice(0, 100)}".`);
    }
  }
  return { title: "", mentions, warnings };
}

function rowsOf(text: string): Row[] {
  const prepared = text
    .replace(/^sep=.$|^[ \t]*(#|\/\/|```).*/gm, "")
    // The commas of "Friday, October 1, 2027" part no cells.
    .replace(new RegExp(`^(${WEEKDAY}),(?= )`, "gim"), "$1")
    .replace(/\b([a-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?), ?(?=\d{4}(?![-/.\d]))/gi, "$1 ");
  const rows: Row[] = [];
  try {
    parse(prepared, {
      delimiter: [",", ";", "\t", "|", "，", "；"],
      relax_column_count: true,
      relax_quotes: true,
      on_record(record: string[], { lines }) {
        const cells = record.map((cell) => cell.trim().slice(0, MAX_CELL_LENGTH));
        if (cells.some(tidyDates)) rows.push({ cells, place: `Line ${lines}` });
        return null;
      },
    });
  } catch (error) {
    throw calendarErrors.CALENDAR_FILE_INVALID({ place: "The list", cause: messageOf(error).slice(0, 200) });
  }
  return rows;
}

function mentionsIn({ cells, place }: Row, headings: string[], order: DateOrder | undefined): Mention[] {
  let ranges: (DateRange & { heading: string })[] = [];
  const words: string[] = [];
  let mark: Mark | undefined;
  let flag: string | undefined;
  for (const [column, cell] of cells.entries()) {
    const heading = (headings[column] ?? "").replaceAll("_", " ");
    const [, uncommented = "", comment] = /^(.*?)(?:(?:^|\s)(?:#|\/\/)(.*))?$/s.exec(cell) ?? [];
    const bare = tidyDates(uncommented).replace(/^[-*•'] ?|^="(.*)"$/, "$1");
    let rest = bare.replace(/^\+ ?/, "");
    const before = ranges.length;
    for (let range = leadingRange(rest, place, order); range; range = leadingRange(rest, place, order)) {
      ranges.push({ first: range.first, last: range.last, heading });
      rest = range.rest.replace(/^[-:、] ?/, "");
    }
    const dated = ranges.length > before;
    if (dated && bare.startsWith("+")) mark = "added";
    const [firstWord = ""] = rest.split(" ", 1);
    const lead = [rest, ...(dated ? [firstWord] : [])].find(markOfWord);
    if (lead) mark = markOfWord(lead);
    if (FLAG.test(rest) && (heading ? MARK_HEADING.test(heading) : /\D/.test(rest))) flag = rest;
    // A mistyped "work" must not pass for a day off.
    if (TYPE_HEADING.test(heading) && rest && !/holiday|节/i.test(rest)) flag = rest.slice(0, 100);
    const name = dated || lead ? rest.slice(lead?.length) : uncommented;
    words.push(...[name, comment ?? ""].map((word) => word.trim()).filter((word) => word && !ONLY_WEEKDAY.test(word)));
    if (comment !== undefined) break;
  }
  const [one, other] = ranges;
  if (!one) return [];
  const note = words.join(", ");
  if (flag && !mark && !markOfName(note, one.first)) throw calendarErrors.DATE_MARK_UNCLEAR({ place, value: flag });
  if (other && ranges.length === 2 && ranges.every(({ first, last }) => first === last)) {
    const about = { place, value: cells.filter(Boolean).join(", ").slice(0, 100) };
    const isRange = START_HEADING.test(one.heading) && END_HEADING.test(other.heading);
    if (isRange && other.last < one.first) throw calendarErrors.DATE_RANGE_BACKWARDS(about);
    if (isRange) ranges = [{ ...one, last: other.last }];
    else if (other.first - one.first > 1) throw calendarErrors.DATE_PAIR_UNCLEAR(about);
  }
  return ranges.map(({ first, last, heading }) => {
    const headed = ranges.length > 1 || markOfWord(heading) === "added" ? markOfWord(heading) : undefined;
    return { first, last, note, place, mark: headed ?? mark ?? markOfName(note, first) };
  });
}
