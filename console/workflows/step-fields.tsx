import {
  Button,
  Checkbox,
  CloseButton,
  Group,
  Input,
  NativeSelect,
  Select,
  Stack,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Condition, Job, Step } from "../../proto/gen/tickwheel/v1/job.js";
import { optionsOf } from "../ui/inputs.js";
import { CONDITIONS } from "../words/flows.js";
import { t } from "../words/language.js";
import { describeJob } from "./drawing.js";
import { JobPicker } from "./job-picker.js";
import { changeStep, isStepName, removeStep, renameStep, setEdge } from "./steps.js";

interface StepProps {
  steps: Step[];
  step: Step;
  /** `selected` is the step to show afterwards, if another. */
  onChange(steps: Step[], selected?: string): void;
}

interface StepFieldsProps extends StepProps {
  job: Job | null | undefined;
  workflowId: number | undefined;
  onConnect(parent: string, child: string): void;
  onAddChild(job: Job): void;
}

export function StepFields({ job, workflowId, onConnect, onAddChild, ...props }: StepFieldsProps): ReactNode {
  const { steps, step, onChange } = props;
  const set = (change: Partial<Step>): void => onChange(changeStep(steps, step.name, change));
  return (
    <>
      <StepName {...props} />
      <JobPicker
        label={t("Its job", "运行的任务")}
        placeholder={job === undefined ? "" : describeJob(step.jobId, job?.app, job?.spec?.name)}
        classNames={{ input: "chosen" }}
        except={workflowId}
        onPick={({ id }) => set({ jobId: id })}
      />
      <Parents {...props} onConnect={onConnect} />
      <Checkbox
        label={t("Replace the job's parameter", "替换任务的参数")}
        checked={step.param !== undefined}
        onChange={({ target }) => set({ param: target.checked ? (job?.spec?.param ?? "") : undefined })}
      />
      {step.param !== undefined && (
        <Textarea
          aria-label={t("The step's parameter", "步骤的参数")}
          autosize
          maxRows={6}
          value={step.param}
          onChange={({ target }) => set({ param: target.value })}
        />
      )}
      <JobPicker label={t("Add a step after it", "在其后添加步骤")} except={workflowId} onPick={onAddChild} />
      <Button
        variant="default"
        c="var(--bad)"
        mt="auto"
        onClick={() => onChange(removeStep(steps, step.name), step.after[0]?.step)}
      >
        {t("Remove the step", "移除此步骤")}
      </Button>
    </>
  );
}

/** The step keeps its last good name while what is typed is none. */
function StepName({ steps, step: { name }, onChange }: StepProps): ReactNode {
  const [refused, setRefused] = useState<{ of: string; typed: string; why: string }>();
  const shown = refused?.of === name ? refused : undefined;
  function fault(typed: string): string | undefined {
    if (!isStepName(typed)) return t("Use 1 to 64 letters, digits and ._:-", "请使用 1 至 64 个字母、数字和 ._:-");
    const taken = typed !== name && steps.some((other) => other.name === typed);
    return taken ? t("Another step has this name.", "已有步骤使用此名称。") : undefined;
  }
  return (
    <TextInput
      label={t("Step name", "步骤名称")}
      value={shown?.typed ?? name}
      error={shown?.why}
      onChange={({ target: { value: typed } }) => {
        const why = fault(typed.trim());
        setRefused(why ? { of: name, typed, why } : undefined);
        if (!why) onChange(renameStep(steps, name, typed.trim()), typed.trim());
      }}
    />
  );
}

function Parents({ steps, step, onChange, onConnect }: StepProps & Pick<StepFieldsProps, "onConnect">): ReactNode {
  const [typed, setTyped] = useState("");
  const taken = new Set([step.name, ...step.after.map((edge) => edge.step)]);
  const label = t("Runs after", "前置步骤");
  return (
    <Stack gap={6}>
      <Input.Label component="div">{label}</Input.Label>
      <Stack gap={6} mah={190} style={{ overflowY: "auto" }} display={step.after.length ? undefined : "none"}>
        {step.after.map(({ step: parent, on }) => (
          <Group key={parent} gap={6} wrap="nowrap">
            <Text flex={1} truncate title={parent}>
              {parent}
            </Text>
            <NativeSelect
              size="xs"
              aria-label={t(`Condition after ${parent}`, `${parent} 之后的条件`)}
              data={optionsOf(CONDITIONS)}
              value={on}
              onChange={({ target }) => onChange(setEdge(steps, parent, step.name, target.value as Condition))}
            />
            <CloseButton
              aria-label={t(`Disconnect from ${parent}`, `断开与 ${parent} 的连接`)}
              onClick={() => onChange(setEdge(steps, parent, step.name, undefined))}
            />
          </Group>
        ))}
      </Stack>
      <Select
        aria-label={label}
        placeholder={step.after.length ? t("And also…", "再添加…") : t("Nothing: it starts first", "无：最先开始")}
        data={steps.map(({ name }) => name).filter((name) => !taken.has(name))}
        value={null}
        onChange={(parent) => {
          if (parent) onConnect(parent, step.name);
          setTyped("");
        }}
        searchable
        selectFirstOptionOnChange
        searchValue={typed}
        onSearchChange={setTyped}
        limit={200}
        nothingFoundMessage={t("No step matches.", "没有匹配的步骤。")}
      />
    </Stack>
  );
}
