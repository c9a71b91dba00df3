import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import { api } from "../api/client.js";
import { useCall } from "../api/queries.js";
import { useSession } from "../shell/session.js";
import { NewLink, To } from "../ui/links.js";
import { Page, Panel } from "../ui/page.js";
import { Rows, TwoLines } from "../ui/rows.js";
import { Loaded } from "../ui/states.js";
import { Status } from "../ui/status.js";
import { formatDate } from "../words/calendars.js";
import { formatCount } from "../words/format.js";
import { t } from "../words/language.js";

export default function CalendarsPage(): ReactNode {
  const { administrator } = useSession();
  return (
    <Page
      title={t("Calendars", "日历")}
      about={t("Days off and extra working days, for schedules to follow.", "供调度遵循的休息日和补班日。")}
      actions={administrator && <NewLink to="/calendars/~new">{t("New calendar", "新建日历")}</NewLink>}
    >
      <Panel flush>
        <Loaded query={useCall(api.calendar.listCalendars, {})}>
          {({ calendars }) => (
            <Rows
              rows={calendars}
              keyOf={({ name }) => name}
              empty={t("There are no calendars yet.", "还没有日历。")}
              columns={[
                {
                  title: t("Calendar", "日历"),
                  cell: ({ name, spec }) => (
                    <TwoLines below={spec?.title}>
                      <To to={`/calendars/${name}`}>{name}</To>
                    </TwoLines>
                  ),
                },
                { title: t("Days off", "休息日"), from: "sm", cell: (row) => formatCount(row.excludedCount) },
                { title: t("Working days", "补班日"), from: "sm", cell: (row) => formatCount(row.addedCount) },
                {
                  title: t("Last date", "最后一个日期"),
                  cell: ({ lastDate }) => (
                    <Group gap={6}>
                      {lastDate ? formatDate(lastDate) : "–"}
                      {Date.parse(`${lastDate}T23:59`) < Date.now() && (
                        <Status of={[t("None ahead", "今后无日期"), "warn"]} />
                      )}
                    </Group>
                  ),
                },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
