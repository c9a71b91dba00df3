import { Progress as Bar, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Progress, TaskState } from "../../proto/gen/tickwheel/v1/flow.js";
import { TASK_STATES } from "../words/flows.js";
import { formatCount } from "../words/format.js";
import { t } from "../words/language.js";

const PARTS = {
  succeeded: "TASK_STATE_SUCCEEDED",
  failed: "TASK_STATE_FAILED",
  skipped: "TASK_STATE_SKIPPED",
  running: "TASK_STATE_RUNNING",
} satisfies Record<string, TaskState>;

export function FlowProgress({ progress }: { progress: Progress | undefined }): ReactNode {
  if (!progress?.total) return null;
  const { total, succeeded, failed, skipped } = progress;
  const parts = Object.entries(PARTS)
    .map(([key, state]) => [progress[key as keyof Progress], ...TASK_STATES[state]] as const)
    .filter(([count]) => count);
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
