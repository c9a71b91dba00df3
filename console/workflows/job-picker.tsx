import { Select, type SelectProps } from "@mantine/core";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Job } from "../../proto/gen/tickwheel/v1/job.js";
import { useOperableJobs } from "../api/jobs.js";
import { TwoLines } from "../ui/rows.js";
import { t } from "../words/language.js";

interface JobPickerProps extends SelectProps {
  /** The workflow itself. */
  except: number | undefined;
  onPick(job: Job): void;
}

/** It is empty again after each pick. */
export function JobPicker({ except, onPick, ...props }: JobPickerProps): ReactNode {
  const [typed, setTyped] = useState("");
  const jobs = new Map(useOperableJobs(typed).flatMap((job) => (job.id === except ? [] : [[String(job.id), job]])));
  return (
    <Select
      placeholder={t("Search jobs of all apps", "搜索所有应用的任务")}
      leftSection={<Search size={15} />}
      {...props}
      data={[...jobs].map(([value, { spec }]) => ({ value, label: spec?.name ?? "" }))}
      renderOption={({ option: { value, label } }) => (
        <div style={{ minWidth: 0 }}>
          <TwoLines below={`${jobs.get(value)?.app} · ${value}`}>{label}</TwoLines>
        </div>
      )}
      value={null}
      onChange={(id) => {
        const job = jobs.get(id ?? "");
        if (job) onPick(job);
        setTyped("");
      }}
      // Enter with no option chosen would save the whole form.
      onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      searchable
      searchValue={typed}
      onSearchChange={setTyped}
      filter={({ options }) => options}
      nothingFoundMessage={t("No job that you may run matches.", "没有你可运行的匹配任务。")}
    />
  );
}
