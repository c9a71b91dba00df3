import { expect, test } from "vitest";
import { datesBetween, joinMarks, type Mark, marksOf, settle, toCalendarSpec } from "./marks.js";

test("changes are laid over the stored dates, and neighbours with one note are shown as one", () => {
  const days = (first: string, last: string, note = "") => datesBetween(first, last).map((date) => ({ date, note }));
  const stored = { title: "", excluded: days("2028-02-27", "2028-03-03", "Break"), added: [] };
  const changes: Mark[] = [
    { date: "2028-03-02", note: "" },
    { date: "2028-02-27", kind: "added", note: "" },
  ];
  const marks = settle([...marksOf(stored), ...changes]);
  expect(joinMarks(marks).map(({ date, last, kind }) => `${date} ${last} ${kind}`)).toEqual([
    "2028-02-27 2028-02-27 added",
    "2028-02-28 2028-03-01 excluded",
    "2028-03-03 2028-03-03 excluded",
  ]);
  expect(toCalendarSpec("", marks).excluded.map(({ date }) => date)).toContain("2028-02-29");
});
