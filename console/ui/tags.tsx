import { Code, Group } from "@mantine/core";
import type { ReactNode } from "react";

export function Tags({ of }: { of: string[] }): ReactNode {
  return (
    <Group gap={4}>
      {of.map((tag) => (
        <Code key={tag}>{tag}</Code>
      ))}
    </Group>
  );
}
