import { MultiSelect, type MultiSelectProps } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useOperableJobs } from "../api/jobs.js";
import { t } from "../words/language.js";

export function ChildrenInput(props: MultiSelectProps): ReactNode {
  const [typed, setTyped] = useState("");
  const [labels] = useState(() => new Map<string, string>());
  const found = useOperableJobs(typed);
  for (const { id, app, spec } of found) labels.set(String(id), `${spec?.name} (${app}, ${id})`);
  const ids = new Set([...(props.value ?? []), ...found.map(({ id }) => String(id))]);
  return (
    <MultiSelect
      {...props}
      data={[...ids].map((value) => ({ value, label: labels.get(value) ?? `${t("Job", "任务")} ${value}` }))}
      searchable
      searchValue={typed}
      onSearchChange={setTyped}
      filter={({ options }) => options}
      hidePickedOptions
      nothingFoundMessage={t("No job matches.", "没有匹配的任务。")}
    />
  );
}
