import { Progress as Bar, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Progress } from "../../proto/gen/tickwheel/v1/flow.js";
import type { Tone } from "../ui/status.js";
import { TASK_STATES } from "../words/flows.js";
import { formatCount } from "../words/format.js";
import { t } from "../words/language.js";

const PARTS: [keyof Progress, string, Tone][] = [
  ["succeeded", ...TASK_STATES.TASK_STATE_SUCCEEDED],
  ["failed", t("Failed or cancelled", "失败或取消"), "bad"],
  ["skipped", ...TASK_STATES.TASK_STATE_SKIPPED],
  ["running", ...TASK_STATES.TASK_STATE_RUNNING],
];

export function FlowProgress({ progress }: { progress: Progress | undefined }): ReactNode {
  if (!progress?.total) return null;
  const { total, succeeded, failed, skipped } = progress;
  const parts = PARTS.map(([key, label, tone]) => [progress[key], label, tone] as const).filter(([count]) => count);
  const [ended, all] = [formatCount(succeeded + failed + skipped), formatCount(total)];
  return (
    <div>
      <Bar.Root size={8} mb={4} aria-hidden>
        {parts.map(([count, label, tone]) => (
          <Bar.Section key={label} value={(100 * count) / total} miw={3} color={`var(--${tone}-fill)`} />
        ))}
      </Bar.Root>
      <Group gap="sm" style={{ rowGap: 0 }}>
        <Text size="xs" fw={600}>
          {t(`${ended} of ${all} ended`, `已结束 ${ended} / ${all}`)}
        </Text>
        {parts.map(([count, label, tone]) => (
          <Text key={label} size="xs" c={`var(--${tone})`}>
            {label} {formatCount(count)}
          </Text>
        ))}
      </Group>
    </div>
  );
}
