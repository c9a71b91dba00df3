import type { ReactNode } from "react";
import type { Run } from "../../proto/gen/tickwheel/v1/run.js";
import { Verbatim } from "../ui/copyable.js";
import { Panel } from "../ui/page.js";
import { t } from "../words/language.js";

export function OutputPanel({ run: { output } }: { run: Run }): ReactNode {
  if (!output) return null;
  return (
    <Panel title={t("Output", "输出")}>
      <Output json={output} />
    </Panel>
  );
}

export function Output({ json }: { json: string }): ReactNode {
  const value: unknown = JSON.parse(json);
  // Indented only if that changes nothing else: a number such as a 64-bit id would be rounded.
  return <Verbatim text={JSON.stringify(value) === json ? JSON.stringify(value, null, 2) : json} />;
}
