import { CloseButton } from "@mantine/core";
import type { ReactNode } from "react";
import { actionsColumn, Rows, TwoLines } from "../ui/rows.js";
import { Status } from "../ui/status.js";
import { formatDate, MARKS } from "../words/calendars.js";
import { t } from "../words/language.js";
import { datesBetween, joinMarks, type Mark } from "./marks.js";

type Stretch = ReturnType<typeof joinMarks>[number];

interface MarkRowsProps {
  marks: Mark[];
  empty: string;
  onChange?(marks: Mark[]): void;
}

export function MarkRows({ marks, empty, onChange }: MarkRowsProps): ReactNode {
  const span = ({ date, last }: Stretch): string => (date === last ? date : `${date} – ${last}`);
  return (
    <Rows
      rows={joinMarks(marks)}
      keyOf={({ date }) => date}
      empty={empty}
      columns={[
        {
          title: t("Dates", "日期"),
          cell: (stretch) => (
            <TwoLines below={stretch.note}>
              <span title={formatDate(stretch.date)}>{span(stretch)}</span>
            </TwoLines>
          ),
        },
        { title: t("Kind", "类型"), width: 112, cell: ({ kind }) => kind && <Status of={MARKS[kind]} /> },
        Boolean(onChange) &&
          actionsColumn<Stretch>(44, (stretch) => (
            <CloseButton
              size="sm"
              aria-label={t(`Remove ${span(stretch)}`, `移除 ${span(stretch)}`)}
              onClick={() => onChange?.(datesBetween(stretch.date, stretch.last).map((date) => ({ date, note: "" })))}
            />
          )),
      ]}
    />
  );
}
