import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { Job } from "../../proto/gen/tickwheel/v1/job.js";
import { hasFixedTimes, openBackfill } from "../backfills/start-backfill.js";
import { useSession } from "../shell/session.js";
import { RowMenu } from "../ui/row-menu.js";
import { t } from "../words/language.js";
import { deleteJobs, startJobs, stopJobs } from "./job-actions.js";
import { hasSchedule, isEditable } from "./job-status.js";

export function JobMenu({ job, onOwnPage }: { job: Job; onOwnPage?: boolean }): ReactNode {
  const navigate = useNavigate();
  const { may } = useSession();
  const started = job.state === "JOB_STATE_STARTED";
  return (
    <RowMenu
      subject={job.spec?.name ?? ""}
      size={onOwnPage ? 36 : undefined}
      entries={[
        !onOwnPage && isEditable(job) && [t("Edit", "编辑"), () => navigate(`/jobs/${job.id}/edit`)],
        started && [t("Stop", "停止"), () => stopJobs([job])],
        !started && hasSchedule(job) && [t("Start", "启动"), () => startJobs([job])],
        hasFixedTimes(job) && [t("Backfill", "补跑"), () => openBackfill(job)],
        (!job.spec?.script || may("editScripts", job.app)) && [
          t("Copy", "复制"),
          () => navigate(`/jobs/new?copy=${job.id}`),
        ],
        [
          t("Delete", "删除"),
          () => deleteJobs([job], onOwnPage ? () => navigate(job.spec?.workflow ? "/workflows" : "/jobs") : undefined),
          "danger",
        ],
      ]}
    />
  );
}
