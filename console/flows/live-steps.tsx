import { Box, Group } from "@mantine/core";
import { Ban, CircleCheck, CircleDashed, CirclePlay, CircleX, type LucideIcon, SkipForward } from "lucide-react";
import type { ReactNode } from "react";
import type { Flow, StepStatus, Task, TaskState } from "../../proto/gen/tickwheel/v1/flow.js";
import type { Step } from "../../proto/gen/tickwheel/v1/job.js";
import { api } from "../api/client.js";
import { useCall } from "../api/queries.js";
import { Output } from "../runs/output.js";
import { Verbatim } from "../ui/copyable.js";
import { useFilters } from "../ui/filters.js";
import { RunLink } from "../ui/links.js";
import { Panel } from "../ui/page.js";
import { Status } from "../ui/status.js";
import { TASK_STATES } from "../words/flows.js";
import { spanBetween } from "../words/format.js";
import { t } from "../words/language.js";
import type { WordsFor } from "../words/runs.js";
import { Board } from "../workflows/board.js";
import { linesOf } from "../workflows/drawing.js";
import { Fact, StepFacts } from "../workflows/step-facts.js";
import { FlowProgress } from "./progress.js";

const ICONS: WordsFor<TaskState, LucideIcon> = {
  TASK_STATE_PENDING: CircleDashed,
  TASK_STATE_RUNNING: CirclePlay,
  TASK_STATE_SUCCEEDED: CircleCheck,
  TASK_STATE_FAILED: CircleX,
  TASK_STATE_CANCELLED: Ban,
  TASK_STATE_SKIPPED: SkipForward,
};
/** Until someone chooses a step, the last in one of these states is shown. */
const TELLING: TaskState[] = ["TASK_STATE_RUNNING", "TASK_STATE_FAILED", "TASK_STATE_CANCELLED"];

type Known = StepStatus & { step: Step; task: Task };

export function LiveSteps({ flow }: { flow: Flow }): ReactNode {
  const [filters, change] = useFilters("step");
  const steps = flow.steps as Known[];
  const [shown] = [
    steps.find(({ step }) => step.name === filters.step),
    ...TELLING.map((state) => steps.findLast(({ task }) => task.state === state)),
    steps.findLast(({ task }) => task.state === "TASK_STATE_SUCCEEDED"),
    steps[0],
  ].filter(Boolean);
  const select = (step: string): void => change({ step });
  const boxes = steps.map(({ step, task: { state }, jobName }) => {
    const [label, tone] = TASK_STATES[state] ?? [];
    const note = [label, jobName].filter(Boolean).join(" · ");
    return { id: step.name, note, tone: state === "TASK_STATE_PENDING" ? undefined : tone, Icon: ICONS[state] };
  });
  return (
    <Panel flush>
      <Box px="md" pt="md" pb="xs">
        <FlowProgress progress={flow.progress} />
      </Box>
      <Board boxes={boxes} lines={linesOf(steps.map(({ step }) => step))} selected={shown?.step.name} onSelect={select}>
        {shown && (
          <>
            <StepRun task={shown.task} />
            <StepFacts {...shown} onSelect={select} />
          </>
        )}
      </Board>
    </Panel>
  );
}

function StepRun({ task: { state, runId, message } }: { task: Task }): ReactNode {
  const succeeded = state === "TASK_STATE_SUCCEEDED" && runId > 0;
  // The output is with the attempt that succeeded, and each shard has its own.
  const runs = useCall(
    api.run.listRuns,
    { firingId: runId, states: ["RUN_STATE_SUCCEEDED"], pageSize: 2 },
    { enabled: succeeded },
  ).data?.runs;
  const id = (succeeded && runs?.length === 1 && runs[0]?.id) || 0;
  const sharded = succeeded && runs?.length === 2;
  const run = useCall(api.run.getRun, { id }, { enabled: id > 0 }).data?.run;
  return (
    <>
      <Group gap="sm">
        <Status of={TASK_STATES[state]} />
        {runId > 0 && <RunLink id={id || runId} />}
        {spanBetween(run?.startedAt, run?.endedAt)}
      </Group>
      {message && <Verbatim text={message} />}
      <Fact name={t("Output", "输出")}>
        {run?.output ? (
          <Output json={run.output} />
        ) : (
          sharded && t("Each shard's run has its own.", "每个分片的运行各有输出。")
        )}
      </Fact>
    </>
  );
}
