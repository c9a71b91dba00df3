import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { TickwheelError } from "../../../proto/errors.js";
import { ParseCalendarRequest } from "../../../proto/gen/tickwheel/v1/calendar.js";
import { systemClock } from "../../base/clock.js";
import { parseCalendar } from "./parse.js";
import { type CalendarFile, readCalendarFile } from "./read.js";

function read(text: string, more: Partial<CalendarFile> = {}) {
  return readCalendarFile({ text, unmarked: "excluded", timeZone: "", clusterZone: "UTC", throughYear: 2028, ...more });
}

/** Such as "10-01 +10-09", with the year where it is not 2027. */
function dates(text: string, more?: Partial<CalendarFile>) {
  const { excluded, added } = read(text, more).spec!;
  return [...excluded.map(({ date }) => date), ...added.map(({ date }) => `+${date}`)]
    .join(" ")
    .replaceAll("2027-", "");
}

describe("a list", () => {
  test.each([
    ...["2027-10-01", "2027/10/1", "2027.10.01", "20271001", "2027年10月1日", "２０２７－１０－０１", "1.10.2027"],
    ...[
      "1 Oct 2027",
      "1st of October 2027",
      "Oct 1, 2027",
      '"October 1, 2027"',
      "Friday, October 1, 2027",
      "01-OCT-27",
    ],
    ...[
      "2027-10-01 00:00:00",
      "2027-10-01T00:00:00.000Z",
      "2027年10月1日（周五）",
      "\uFEFF 2027-10-01 \r\n\r\n",
      "- 2027-10-01",
    ],
    ...[
      "# 2026-01-01\n2027-10-01 # or 2027-10-02",
      "sep=;\nName;Date\n;\nNational Day;2027-10-01",
      "2027-10-01 - National Day",
    ],
  ])("%j is the 1st of October", (text) => expect(dates(text)).toBe("10-01"));

  test.each([
    ...["..", " .. ", "~", " - ", "–", " to ", "至", "/"].map((through) => `2027-10-01${through}2027-10-03`),
    ...[
      "2027年10月1日至3日",
      "2027年10月1日（周五）至10月3日（周日）",
      "20271001-20271003",
      "Oct 1, 2027 - Oct 3, 2027",
    ],
    ...[
      "start_date,end_date\n2027-10-01,2027-10-03",
      "2027-10-01, 2027-10-02, 2027-10-03",
      "2027-10-03\r2027-10-01..2027-10-03",
    ],
  ])("%j is three days", (text) => expect(dates(text)).toBe("10-01 10-02 10-03"));

  test.each([
    "2027-10-01\n+2027-10-09",
    "2027-10-01 休\n2027-10-09 班",
    "2027-10-01,OFF\n2027-10-09,Work.",
    "2027-10-01 国庆节放假调休，不上班\n2027-10-09 国庆节调休",
    "work\t2027-10-09\tfor 2027-10-07\noff\t2027-10-01\tnon-working day",
    "放假：\n2027-10-01\n\n[补班]\n2027-10-09",
    "2027-10-01\n2027-10-09\n2027-10-09 make-up day",
    "Holiday,Workday\n2027-10-01,\n,2027-10-09",
    "10/1/2027,until 12/25/2027\n10/9/2027,work",
  ])("%j has a day off and a working day", (text) => expect(dates(text)).toBe("10-01 +10-09"));

  test("names become notes, and an option makes unmarked dates working days", () => {
    const { spec } = read('Date,Day,Name\n2027-10-09,Sat,"Swap, ""A""\nteam"\n2027-10-01 off 国庆节（一）', {
      unmarked: "added",
    });
    expect(spec).toMatchObject({ added: [{ note: 'Swap, "A" team' }], excluded: [{ note: "国庆节(一)" }] });
  });

  test.each([
    ["03/04/2027", "DATE_AMBIGUOUS", "Line 1"],
    ["25/12/2027\n12/25/2027\n03/04/2027", "DATE_AMBIGUOUS", "Line 3"],
    ["# x\n\n2027-02-29", "DATE_INVALID", "Line 3"],
    ["10/1/27\n2027-10-02", "DATE_INVALID", "Line 1"],
    ["Date\n46661", "DATE_INVALID", "Line 2"],
    ["2027-10-01\nOctober 2", "DATE_INVALID", "Line 2"],
    ["2027-10-01..07", "DATE_INVALID", "Line 1"],
    ["2027-09-30T16:00:00Z", "DATE_INVALID", "Line 1"],
    ["2027-10-07..2027-10-01", "DATE_RANGE_BACKWARDS", "Line 1"],
    ["2027-10-01,2027-10-07", "DATE_PAIR_UNCLEAR", "Line 1"],
    ["date,type\n2027-10-01,Public holiday\n2027-10-09,wrok", "DATE_MARK_UNCLEAR", "Line 3"],
    ["date,isOffDay\n2027-10-09,false", "DATE_MARK_UNCLEAR", "Line 2"],
    ["2027-10-01 off\n2027-10-01 work", "DATE_EXCLUDED_AND_ADDED", "Line 2"],
    ["1970-01-01..2199-01-01", "CALENDAR_TOO_LARGE", "20000"],
    ['2027-10-01,"open', "CALENDAR_FILE_INVALID", "Quote"],
    ["Date\n", "CALENDAR_FILE_EMPTY", "no dates"],
  ])("%j is refused", (text, reason, part) => {
    expect(() => read(text)).toThrow(expect.objectContaining({ reason, message: expect.stringContaining(part) }));
  });
});

const ics = (...events: string[]) =>
  `BEGIN:VCALENDAR\nVERSION:2.0\n${events.map((event) => `BEGIN:VEVENT\n${event.replaceAll(" | ", "\n")}\nEND:VEVENT\n`).join("")}END:VCALENDAR\n`;
const day = (date: string, summary: string) => `DTSTART;VALUE=DATE:2027${date} | SUMMARY:${summary}`;

describe("iCalendar", () => {
  test.each([
    ["10-01", "DTSTART;VALUE=DATE:20271001"],
    ["10-01", "DTSTART:20271001 | DTEND:20271001"],
    ["10-01 10-02", "DTSTART;VALUE=DATE:20271001 | DTEND;VALUE=DATE:20271003"],
    ["10-01 10-02", "DTSTART;VALUE=DATE:20271001 | DURATION:P2D"],
    ["10-01", "DTSTART;TZID=Asia/Shanghai:20271001T000000 | DTEND;TZID=Asia/Shanghai:20271002T000000"],
    ["10-01 10-02", "DTSTART:20271001T220000 | DTEND:20271002T020000"],
    ["11-25 2028-11-23", "DTSTART;VALUE=DATE:20271125 | RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH"],
    ["10-01 10-15", "DTSTART;VALUE=DATE:20271001 | RRULE:FREQ=WEEKLY;COUNT=3 | EXDATE;VALUE=DATE:20271008"],
    ["10-08", "DTSTART;VALUE=DATE:20271001 | RRULE:FREQ=WEEKLY;UNTIL=20271008 | EXDATE:20271001"],
    ["10-22", "DTSTART:20271001 | RRULE:FREQ=WEEKLY;COUNT=4 | EXDATE:20271015,20271001 | EXDATE:20271008,20270901"],
    ["10-01 12-24", "DTSTART;VALUE=DATE:20271001 | RDATE;VALUE=DATE:20271224"],
    ["2024-02-29 2028-02-29", "DTSTART;VALUE=DATE:20240229 | RRULE:FREQ=YEARLY"],
    ["01-31 03-31", "DTSTART;VALUE=DATE:20270131 | RRULE:FREQ=MONTHLY;COUNT=2"],
  ])("%s comes from %s", (expected, event) => expect(dates(ics(event))).toBe(expected));

  test("a time gets its date in the zone that is asked for, or else the file's or the cluster's", () => {
    const utc = ics("DTSTART:20270930T160000Z | DTEND:20271001T160000Z");
    expect(dates(utc)).toBe("09-30 10-01");
    expect(dates(utc, { clusterZone: "Asia/Shanghai" })).toBe("10-01");
    expect(dates(utc.replace("VERSION:2.0", "X-WR-TIMEZONE:Asia/Shanghai"))).toBe("10-01");
    expect(dates(ics("DTSTART;TZID=America/New_York:20270930T200000"), { timeZone: "Asia/Shanghai" })).toBe("10-01");
    const zone =
      "BEGIN:VTIMEZONE\nTZID:China Standard Time\nBEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:+0800\nTZOFFSETTO:+0800\nEND:STANDARD\nEND:VTIMEZONE";
    const outlook = ics("DTSTART;TZID=China Standard Time:20271001T010000").replace("VERSION:2.0", zone);
    expect([dates(outlook), dates(outlook, { timeZone: "UTC" })]).toEqual(["10-01", "09-30"]);
  });

  test("cancelled events are left out, and a moved one is where it went", () => {
    const file = ics(
      "UID:a | DTSTART:20271001 | RRULE:FREQ=WEEKLY;COUNT=3",
      "UID:a | RECURRENCE-ID:20271008 | DTSTART:20271011",
      "UID:a | RECURRENCE-ID:20271015 | DTSTART:20271015 | STATUS:CANCELLED",
      "UID:b | DTSTART:20271008 | SUMMARY:Outing | STATUS:CANCELLED",
    );
    expect(dates(file)).toBe("10-01 10-11");
    expect(read(file).warnings.join()).toMatch(/cancelled.*Outing/);
  });

  test.each([
    [day("1001", "国庆节（休）"), day("1009", "国庆节（班）"), day("1008", "寒露")],
    [
      day("1001", "国庆节 假期 第1天/共7天"),
      "DTSTART:20271009T090000 | DTEND:20271009T180000 | SUMMARY:国庆节 补班 第1天",
    ],
    [
      day("1001", "西班牙 day"),
      day("1009", "Special Working Day"),
      `${day("1008", "Festival")} | DESCRIPTION:Observance\\nTo hide`,
    ],
    [
      `${day("1001", "a")} | X-APPLE-SPECIAL-DAY:WORK-HOLIDAY`,
      `${day("1009", "b")} | X-APPLE-SPECIAL-DAY:ALTERNATE-WORKDAY`,
    ],
  ])("a feed's marks are followed: %s", (...events) => expect(dates(ics(...events))).toBe("10-01 +10-09"));

  test("line ends, folded lines, letter case and a byte-order mark make no difference", () => {
    const file = ics(day("1009", "补\n 班"));
    for (const text of [
      file,
      `\uFEFF${file.replaceAll("\n", "\r\n")}`,
      file.toLowerCase(),
      file.replace(/(?<!补)\n/g, "  \n\n"),
    ])
      expect(dates(text)).toBe("+10-09");
  });

  test.each([
    ics("SUMMARY:x"),
    ics("DTSTART;VALUE=DATE:20270230"),
    ics("DTSTART;VALUE=DATE:2027-10-01"),
    ics("DTSTART:20271002 | DTEND:20271001"),
    ics("DTSTART:20271001 | RRULE:FREQ=SOMETIMES"),
    ics("DTSTART:20271001").slice(0, -15),
  ])("%j is refused", (text) => {
    expect(() => read(text)).toThrow(expect.objectContaining({ reason: "CALENDAR_FILE_INVALID" }));
  });
});

test("any damage to a file gives dates or a reason", () => {
  const files = [ics("DTSTART:20271001 | DTEND:20271003 | SUMMARY:休"), "Start,End\n2027-10-01,2027-10-03,off"];
  const property = fc.property(
    fc.constantFrom(...files),
    fc.nat(110),
    fc.nat(9),
    fc.string({ maxLength: 4 }),
    (file, at, cut, put) => {
      try {
        expect(read(file.slice(0, at) + put + file.slice(at + cut)).spec).toBeDefined();
      } catch (error) {
        expect(error).toBeInstanceOf(TickwheelError);
      }
    },
  );
  fc.assert(property, { seed: 11, numRuns: 1000 });
});

test("a rule that never ends is given up, and the admin's thread stays free", async () => {
  const hurried = { ...systemClock, after: (_ms: number, callback: () => void) => systemClock.after(500, callback) };
  const text = ics("DTSTART:20271001T000000 | RRULE:FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30");
  await expect(parseCalendar(ParseCalendarRequest.create({ text }), hurried, "UTC")).rejects.toMatchObject({
    reason: "CALENDAR_FILE_TOO_SLOW",
  });
  await expect(
    parseCalendar(ParseCalendarRequest.create({ text: "3/4/2027" }), systemClock, "UTC"),
  ).rejects.toMatchObject({
    code: "INVALID_ARGUMENT",
    params: { place: "Line 1" },
  });
});
