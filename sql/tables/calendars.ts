export interface CalendarTables {
  calendar: CalendarRow;
}

export interface CalendarRow {
  name: string;
  title: string;
  /** JSON of a CalendarSpec. */
  spec: string;
  version: number;
  /** JSON of the dates alone, as days since 1970. The engine reads only these, and `days_version` counts their changes. */
  days: string;
  days_version: number;
  days_saved_at: number;
  /** Those of the version before, which jobs keep to until they have been planned again. */
  previous_days: string;
  /** The row stays, so that its versions never repeat and a job that was saved at that very moment still works. */
  deleted: number;
  created_at: number;
  updated_at: number;
}
