import { Alert, Box, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Job, Step } from "../../proto/gen/tickwheel/v1/job.js";
import { Panel } from "../ui/page.js";
import { Empty } from "../ui/states.js";
import { countSteps } from "../words/flows.js";
import { t } from "../words/language.js";
import { Board } from "./board.js";
import { boxesOf, linesOf, useStepJobs } from "./drawing.js";
import { JobPicker } from "./job-picker.js";
import { StepFields } from "./step-fields.js";
import { cycleThrough, freeName, setEdge } from "./steps.js";

interface StepsEditorProps {
  workflowId: number | undefined;
  value?: Step[];
  error?: ReactNode;
  onChange(steps: Step[]): void;
}

export function StepsEditor({ workflowId, value: steps = [], error, onChange }: StepsEditorProps): ReactNode {
  const [selected, select] = useState<string>();
  const [cycle, setCycle] = useState<string[]>();
  const step = steps.find(({ name }) => name === selected) ?? steps[0];
  const jobOf = useStepJobs(steps);

  function change(next: Step[], focus = step?.name): void {
    setCycle(undefined);
    onChange(next);
    select(focus);
  }
  function add({ id, spec }: Job, parent?: string): void {
    const name = freeName(steps, [spec?.key ?? "", spec?.name ?? "", spec?.handler ?? ""]);
    change([...steps, { name, jobId: id, after: parent ? [{ step: parent, on: "CONDITION_SUCCESS" }] : [] }], name);
  }
  function connect(parent: string, child: string): void {
    const closed = cycleThrough(steps, parent, child);
    setCycle(closed);
    if (closed) return;
    const known = steps.find(({ name }) => name === child)?.after.find((edge) => edge.step === parent);
    change(setEdge(steps, parent, child, known?.on ?? "CONDITION_SUCCESS"), child);
  }

  const path = cycle?.join(" → ");
  const problem = path
    ? t(`Not connected, since it would make a cycle: ${path}`, `未连接，因为会形成环：${path}`)
    : error;
  return (
    <Panel
      title={steps.length ? countSteps(steps.length) : t("Steps", "步骤")}
      flush
      actions={
        <JobPicker
          aria-label={t("Add a step", "添加步骤")}
          placeholder={t("Add a step: search for its job", "添加步骤：搜索它的任务")}
          aria-invalid={Boolean(error)}
          w={290}
          except={workflowId}
          onPick={add}
        />
      }
    >
      {step ? (
        <Board
          boxes={boxesOf(steps, jobOf).map((box) => (cycle?.includes(box.id) ? { ...box, tone: "bad" } : box))}
          lines={linesOf(steps)}
          selected={step.name}
          onSelect={select}
          onConnect={connect}
        >
          <StepFields
            {...{ steps, step, workflowId }}
            job={jobOf(step.jobId)}
            onChange={change}
            onConnect={connect}
            onAddChild={(job) => add(job, step.name)}
          />
        </Board>
      ) : (
        <Empty
          text={t(
            "Each step runs a job, of any app. Add the first.",
            "每个步骤运行一个任务，可来自任意应用。请添加第一个。",
          )}
        />
      )}
      <Box px="md" py="xs" className="board-foot">
        {problem ? (
          <Alert color="red" py={6}>
            {problem}
          </Alert>
        ) : (
          <Text size="xs" c="dimmed">
            {t(
              "To connect two steps, drag from the dot below one to the dot above the other, or use “Runs after”.",
              "要连接两个步骤，可从一个步骤下方的圆点拖到另一个上方的圆点，或使用“前置步骤”。",
            )}
          </Text>
        )}
      </Box>
    </Panel>
  );
}
