import type { ReactNode } from "react";
import { AppFilter, useFilters } from "../ui/filters.js";
import { Page } from "../ui/page.js";
import { t } from "../words/language.js";
import { BackfillList } from "./backfill-list.js";

export default function BackfillsPage(): ReactNode {
  const [{ app }, change] = useFilters("app");
  return (
    <Page
      title={t("Backfills", "补跑")}
      about={t("Each runs a job for its scheduled times in a past range.", "按过去一段时间内的各个调度时间运行任务。")}
    >
      <AppFilter value={app} onChange={(app) => change({ app })} />
      <BackfillList app={app} />
    </Page>
  );
}
