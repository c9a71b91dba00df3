/** Of each map-reduce flow and each backfill. */
export const TASKS = 12;
