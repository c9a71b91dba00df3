import { Button } from "@mantine/core";
import { Square, StepForward } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { Run } from "../../proto/gen/tickwheel/v1/run.js";
import { api } from "../api/client.js";
import { useAction } from "../api/queries.js";
import { confirm } from "../ui/dialogs.js";
import { useRequestId } from "../ui/request-id.js";
import { t } from "../words/language.js";

/** `run` is the coordinating run's latest attempt. */
export function CancelFlow({ run: { id, jobName }, compact }: { run: Run; compact?: boolean }): ReactNode {
  const cancel = useAction(() => api.run.killRun({ id }));
  const ask = (): void =>
    confirm(
      t(`Cancel the rest of “${jobName}”?`, `取消“${jobName}”的剩余部分？`),
      t(
        "Nothing more starts, and the runs under way are killed. It can be resumed later.",
        "不再启动新的运行，进行中的运行将被终止。之后可以恢复。",
      ),
      t("Cancel the rest", "取消剩余部分"),
      cancel.mutate,
    );
  const look = compact
    ? { variant: "default", size: "compact-sm" }
    : { color: "red", leftSection: <Square size={14} /> };
  return (
    <Button {...look} loading={cancel.isPending} onClick={ask}>
      {t("Cancel", "取消")}
    </Button>
  );
}

export function ResumeFlow({ run: { id, jobName } }: { run: Run }): ReactNode {
  const navigate = useNavigate();
  const requestId = useRequestId();
  const resume = useAction(() => api.flow.resumeFlow({ runId: id, requestId }), {
    onDone: ({ run }) => navigate(`/runs/${run?.id}`),
  });
  const ask = (): void =>
    confirm(
      t(`Resume “${jobName}”?`, `恢复“${jobName}”？`),
      t(
        "What failed or never started runs now. What succeeded is not repeated.",
        "失败的和未开始的部分将会运行，已成功的部分不会重复。",
      ),
      t("Resume", "恢复"),
      resume.mutate,
    );
  return (
    <Button leftSection={<StepForward size={15} />} loading={resume.isPending} onClick={ask}>
      {t("Resume", "恢复")}
    </Button>
  );
}
