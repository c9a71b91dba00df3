import { Autocomplete, SegmentedControl, SimpleGrid, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { DurationInput, TimeInput } from "../ui/inputs.js";
import { Panel } from "../ui/page.js";
import { t } from "../words/language.js";
import { CalendarInput } from "./calendar-input.js";
import { CronBuilder } from "./cron-builder.js";
import { type JobForm, repeats } from "./values.js";

const KINDS = [
  { value: "cron", label: "Cron" },
  { value: "fixedRate", label: t("Rate", "固定速率") },
  { value: "fixedDelay", label: t("Delay", "固定延迟") },
  { value: "onceAt", label: t("Once", "一次") },
  { value: "none", label: t("None", "无") },
];
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
const OPTIONAL = t("Optional; in your own zone.", "可选，按你所在的时区。");

export function ScheduleFields({ form }: { form: JobForm }): ReactNode {
  const kind = form.values.scheduleKind;
  return (
    <Panel
      title={t("When it runs", "何时运行")}
      actions={<SegmentedControl size="xs" data={KINDS} {...form.getInputProps("scheduleKind")} />}
    >
      <Stack gap="sm">
        {kind === "cron" && <CronBuilder {...form.getInputProps("scheduleCron")} />}
        {kind === "fixedRate" && (
          <DurationInput
            label={t("Every", "间隔")}
            description={t("From one start to the next, without drift.", "两次开始之间的间隔，不会漂移。")}
            {...form.getInputProps("scheduleFixedRate")}
          />
        )}
        {kind === "fixedDelay" && (
          <DurationInput
            label={t("Pause", "间隔")}
            description={t("From the end of one run to the start of the next.", "从上一次结束到下一次开始的间隔。")}
            {...form.getInputProps("scheduleFixedDelay")}
          />
        )}
        {kind === "onceAt" && (
          <TimeInput
            label={t("At", "时间")}
            description={t("In your own zone.", "按你所在的时区。")}
            {...form.getInputProps("scheduleOnceAt")}
          />
        )}
        {kind === "none" && (
          <Text c="dimmed">{t("It runs only by hand or after a parent job.", "仅手动运行，或由父任务触发。")}</Text>
        )}
        {repeats(kind) && (
          <SimpleGrid cols={{ base: 1, sm: 3 }} verticalSpacing="sm">
            <Autocomplete
              label={t("Time zone", "时区")}
              placeholder={t("The cluster's", "集群默认")}
              description={t("The schedule is read in it.", "按此时区解释调度。")}
              data={ZONES}
              limit={50}
              {...form.getInputProps("scheduleTimeZone")}
            />
            <TimeInput
              label={t("Not before", "开始时间")}
              description={OPTIONAL}
              {...form.getInputProps("scheduleStartAt")}
            />
            <TimeInput
              label={t("Not after", "结束时间")}
              description={OPTIONAL}
              {...form.getInputProps("scheduleEndAt")}
            />
          </SimpleGrid>
        )}
        {kind !== "none" && <CalendarInput {...form.getInputProps("scheduleCalendar")} />}
      </Stack>
    </Panel>
  );
}
