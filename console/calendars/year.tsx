import "@mantine/dates/styles.css";
import "./year.css";
import { Text } from "@mantine/core";
import { Calendar } from "@mantine/dates";
import type { ReactNode } from "react";
import { formatDate, formatMonth, formatWeekday, MARKS } from "../words/calendars.js";
import type { Mark } from "./marks.js";

interface YearProps {
  year: number;
  marks: Mark[];
  onPick?(date: string): void;
}

export function Year({ year, marks, onPick }: YearProps): ReactNode {
  const byDate = new Map(marks.map((mark) => [mark.date, mark]));
  function describe(date: string): string {
    const { kind, note } = byDate.get(date) ?? {};
    return [formatDate(date), kind && MARKS[kind][0], note].filter(Boolean).join(" · ");
  }
  const months = Array.from({ length: 12 }, (_, index) => `${year}-${String(index + 1).padStart(2, "0")}-01`);
  return (
    <div className="year">
      {months.map((month) => (
        <div key={month}>
          <Text fw={600} ta="center" mb={4}>
            {formatMonth(month)}
          </Text>
          <Calendar
            date={month}
            level="month"
            size="xs"
            fullWidth
            static={!onPick}
            headerControlsOrder={[]}
            styles={{ calendarHeader: { display: "none" } }}
            enableKeyboardNavigation={false}
            hideOutsideDates
            highlightToday
            weekdayFormat={formatWeekday}
            getDayProps={(date) => ({
              "data-mark": byDate.get(date)?.kind,
              "aria-label": onPick && describe(date),
              title: describe(date),
              onClick: () => onPick?.(date),
            })}
          />
        </div>
      ))}
    </div>
  );
}
