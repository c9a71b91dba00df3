import type { Schema } from "../schema.js";
import { createAccessTables } from "./access.js";
import { createAlarmTables } from "./alarms.js";
import { createCalendarTables } from "./calendars.js";
import { createClusterTables } from "./cluster.js";
import { createFlowTables } from "./flows.js";
import { createImportTables } from "./imports.js";
import { createJobTables } from "./jobs.js";
import { createRunTables } from "./runs.js";

export async function createInitialTables(schema: Schema): Promise<void> {
  await createClusterTables(schema);
  await createAccessTables(schema);
  await createJobTables(schema);
  await createCalendarTables(schema);
  await createRunTables(schema);
  await createFlowTables(schema);
  await createAlarmTables(schema);
  await createImportTables(schema);
}
