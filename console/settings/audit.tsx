import { Box, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { AuditEntry } from "../../proto/gen/tickwheel/v1/audit.js";
import { api } from "../api/client.js";
import { useCall } from "../api/queries.js";
import { JobFilter } from "../runs/job-filter.js";
import { Verbatim } from "../ui/copyable.js";
import { AppFilter, SearchFilter, useFilters } from "../ui/filters.js";
import { To } from "../ui/links.js";
import { Panel } from "../ui/page.js";
import { Pager, usePages } from "../ui/pages.js";
import { Rows, TwoLines } from "../ui/rows.js";
import { Loaded } from "../ui/states.js";
import { Time } from "../ui/time.js";
import { t } from "../words/language.js";
import { linesOfChange } from "./change-lines.js";

export function Audit(): ReactNode {
  const [filters, change] = useFilters("search", "app", "job");
  const { search, app, job } = filters;
  const pages = usePages(filters);
  const request = { contains: search, app, jobId: Number(job) || 0, pageToken: pages.token };
  return (
    <Stack>
      <Group gap="xs">
        <SearchFilter
          label={t("Search who, where from or what", "搜索操作者、来源或内容")}
          value={search}
          onChange={(search) => change({ search })}
        />
        <AppFilter value={app} onChange={(app) => change({ app })} />
        <JobFilter app={app} value={job} known={undefined} onChange={(job) => change({ job })} />
      </Group>
      <Panel flush>
        <Loaded query={useCall(api.audit.listAuditEntries, request, { keep: true })}>
          {({ entries, nextPageToken }) => (
            <>
              <Rows
                rows={entries}
                keyOf={(entry) => entry.id}
                empty={t("No entry matches.", "没有符合条件的记录。")}
                columns={[
                  { title: t("When", "时间"), width: 150, from: "sm", cell: ({ at }) => <Time at={at} /> },
                  {
                    title: t("Who", "操作者"),
                    width: 130,
                    cell: ({ actor, source }) => <TwoLines below={source}>{actor}</TwoLines>,
                  },
                  {
                    title: t("What", "操作"),
                    cell: (entry) => <What {...entry} />,
                  },
                  { title: t("Changes", "变更"), from: "md", cell: (entry) => <Changes {...entry} /> },
                ]}
              />
              <Pager pages={pages} next={nextPageToken} />
            </>
          )}
        </Loaded>
      </Panel>
    </Stack>
  );
}

function What(entry: AuditEntry): ReactNode {
  const { action, subject, jobId, app, at } = entry;
  return (
    <>
      <TwoLines below={[action, app].filter(Boolean).join(" · ")}>
        {jobId ? <To to={`/jobs/${jobId}`}>{subject || jobId}</To> : subject}
      </TwoLines>
      <Box hiddenFrom="sm" fz="xs">
        <Time at={at} />
      </Box>
      <Box hiddenFrom="md">
        <Changes {...entry} />
      </Box>
    </>
  );
}

function Changes({ changes }: AuditEntry): ReactNode {
  if (!changes.length) return null;
  const lines = changes.flatMap(linesOfChange);
  return (
    <details>
      <Text component="summary" size="xs" truncate style={{ cursor: "pointer" }}>
        {lines.length === 1 ? lines[0] : changes.map(({ field }) => field).join(", ")}
      </Text>
      <Verbatim text={lines.join("\n")} />
    </details>
  );
}
