import { Button, Checkbox, Group, Stack } from "@mantine/core";
import { useForm } from "@mantine/form";
import { type ReactNode, useState } from "react";
import { Link, useMatch, useNavigate, useParams } from "react-router";
import type { Job } from "../../proto/gen/tickwheel/v1/job.js";
import { api } from "../api/client.js";
import { hasReason } from "../api/errors.js";
import { useAction, useCall } from "../api/queries.js";
import { NotFound } from "../shell/dead-ends.js";
import { useSession } from "../shell/session.js";
import { useFilters } from "../ui/filters.js";
import { Page } from "../ui/page.js";
import { useRequestId } from "../ui/request-id.js";
import { Loaded } from "../ui/states.js";
import { SAVED, UnsavedGuard } from "../ui/unsaved.js";
import { t } from "../words/language.js";
import { StepsEditor } from "../workflows/steps-editor.js";
import { Conflict } from "./conflict.js";
import { PolicyFields } from "./policy-fields.js";
import { ScheduleFields } from "./schedule-fields.js";
import { SchedulePreview } from "./schedule-preview.js";
import { editedFields, type JobValues, toSchedule, toSpec, toValues } from "./values.js";
import { WorkFields, WorkflowFields } from "./work-fields.js";

export default function EditorPage(): ReactNode {
  const { may } = useSession();
  const [{ app, copy }] = useFilters("app", "copy");
  const id = Number(useParams().id ?? copy) || 0;
  const query = useCall(api.job.getJob, { id }, { enabled: id > 0, fresh: true });
  const runs = useMatch("/workflows/new") ? "workflow" : "handler";
  if (!may("operate", copy ? undefined : query.data?.job?.app)) return <NotFound />;
  if (!id)
    return (
      <Editor
        key={runs}
        initial={{
          ...toValues(may("operate", app) ? app : ""),
          runs,
          ...(runs === "workflow" && { scheduleKind: "none" }),
        }}
      />
    );
  return (
    <Loaded query={query}>
      {({ job }) => {
        const values = toValues(job?.app ?? "", job?.spec);
        const copied = { ...values, key: "", name: t(`${values.name} (copy)`, `${values.name}（副本）`) };
        return copy ? <Editor key="copy" initial={copied} /> : <Editor key={id} initial={values} job={job} />;
      }}
    </Loaded>
  );
}

function Editor({ initial, job }: { initial: JobValues; job?: Job }): ReactNode {
  const navigate = useNavigate();
  const requestId = useRequestId();
  const form = useForm({ initialValues: initial });
  /** The version that the form's values are based on. */
  const [base, setBase] = useState(job);
  const [start, setStart] = useState(!initial.name);
  const { app, scheduleKind } = form.values;
  const workflow = initial.runs === "workflow";
  const scheduled = scheduleKind !== "none";
  const save = useAction(
    () => {
      form.clearErrors();
      const spec = toSpec(form.values);
      if (!base) return api.job.createJob({ app, spec, start: start && scheduled, requestId });
      const updateMask = editedFields(base, form.values);
      return api.job.updateJob({
        id: base.id,
        spec,
        updateMask,
        version: base.version,
        app: app === base.app ? "" : app,
      });
    },
    {
      form,
      done: workflow ? t("Workflow saved", "工作流已保存") : t("Job saved", "任务已保存"),
      onDone: ({ job }) => navigate(`/jobs/${job?.id}`, { state: SAVED }),
      onError: (error) => hasReason(error, "VERSION_CONFLICT"),
    },
  );
  const rebase = (newest: Job): void => {
    setBase(newest);
    save.reset();
  };
  const [title, create, list] = workflow
    ? [t("New workflow", "新建工作流"), t("Create workflow", "创建工作流"), "/workflows"]
    : [t("New job", "新建任务"), t("Create job", "创建任务"), "/jobs"];
  return (
    <Page title={job ? t(`Edit ${job.spec?.name}`, `编辑 ${job.spec?.name}`) : title}>
      <form
        className="with-aside"
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate();
        }}
      >
        {workflow && (
          <Stack className="wide">
            <WorkflowFields form={form} isNew={!job} />
            <StepsEditor workflowId={job?.id} {...form.getInputProps("workflowSteps")} />
          </Stack>
        )}
        <Stack>
          {!workflow && <WorkFields form={form} isNew={!job} />}
          <ScheduleFields form={form} />
          <PolicyFields form={form} />
        </Stack>
        <Stack className="sticky">
          <SchedulePreview schedule={toSchedule(form.values)} form={form} />
          {base && hasReason(save.error, "VERSION_CONFLICT") && (
            <Conflict base={base} form={form} onResolved={rebase} />
          )}
          {!job && scheduled && (
            <Checkbox
              label={t("Start the schedule at once", "保存后立即启动调度")}
              checked={start}
              onChange={({ target }) => setStart(target.checked)}
            />
          )}
          <Group gap="xs" grow>
            <Button component={Link} to={job ? `/jobs/${job.id}` : list} variant="default">
              {t("Cancel", "取消")}
            </Button>
            <Button type="submit" loading={save.isPending}>
              {job ? t("Save", "保存") : create}
            </Button>
          </Group>
        </Stack>
      </form>
      <UnsavedGuard dirty={form.isDirty()} />
    </Page>
  );
}
