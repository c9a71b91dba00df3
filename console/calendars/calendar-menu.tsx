import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { api } from "../api/client.js";
import { showError } from "../api/queries.js";
import { confirm } from "../ui/dialogs.js";
import { RowMenu } from "../ui/row-menu.js";
import { SAVED } from "../ui/unsaved.js";
import { t } from "../words/language.js";

export function CalendarMenu({ name }: { name: string }): ReactNode {
  const navigate = useNavigate();
  // Not an action, after which the page would ask for the deleted calendar again.
  const remove = () =>
    api.calendar.deleteCalendar({ name }).then(
      () => navigate("/calendars", { state: SAVED }),
      (error) => showError(error.message),
    );
  const ask = (): void =>
    confirm(
      t(`Delete the calendar ${name}?`, `删除日历 ${name}？`),
      t(
        "Its dates are gone for good. One that a job uses is not deleted.",
        "其日期将永久删除。被任务使用的日历不会被删除。",
      ),
      t("Delete", "删除"),
      remove,
    );
  return <RowMenu subject={name} size={36} entries={[[t("Delete", "删除"), ask, "danger"]]} />;
}
