import { type ColumnDefinitionBuilder, type CreateTableBuilder, type Kysely, sql } from "kysely";
import { Duplicate } from "../errors.js";
import type { Adapter } from "../store.js";

/**
 * `id` is a key that the admin assigns and `serial` one that the database does. Times are `bigint` milliseconds since
 * 1970 UTC. A number is text of up to that many characters. A column is NOT NULL unless it is `{ nullable: … }`.
 */
type Type = "id" | "serial" | "bigint" | "integer" | "smallint" | "text" | number;
type Columns = Record<string, Type | { nullable: Type }>;

interface Keys {
  primary?: string[];
  unique?: string[][];
  indexes?: string[][];
  /** Nearly every row is soon updated, in columns that no index has. */
  rewritten?: boolean;
}

/** DDL for migrations: the same on every database, and harmless when repeated. */
export class Schema {
  constructor(
    readonly db: Kysely<unknown>,
    readonly adapter: Adapter,
  ) {}

  async table(name: string, columns: Columns, keys: Keys = {}): Promise<void> {
    const { primary, unique = [], indexes = [], rewritten = false } = keys;
    let table: CreateTableBuilder<string, string> = this.db.schema.createTable(name).ifNotExists();
    for (const [column, spec] of Object.entries(columns)) {
      const type = typeof spec === "object" ? spec.nullable : spec;
      table = table.addColumn(column, sql.raw(this.#typeName(type)), (built) =>
        typeof spec === "object" ? built : constrain(built, type),
      );
    }
    if (primary) table = table.addPrimaryKeyConstraint(`${name}_key`, primary);
    await this.adapter.finishTable(table, { keyed: Boolean(primary), rewritten }).execute();
    for (const key of unique) await this.index(name, key, true);
    const ids =
      primary ?? Object.keys(columns).filter((column) => columns[column] === "id" || columns[column] === "serial");
    for (const key of indexes) await this.index(name, key, false, ids);
  }

  /** `key` is the table's primary key. */
  async index(table: string, columns: string[], unique: boolean, key: string[] = []): Promise<void> {
    const name = `${table}_by_${columns.slice(0, 2).join("_")}`;
    const index = this.db.schema.createIndex(name).on(table).columns(columns);
    const rest = key.filter((column) => !columns.includes(column));
    const finished = unique ? index.unique() : (this.adapter.finishIndex?.(index, columns[0] as string, rest) ?? index);
    await finished.execute().catch((error) => {
      if (!(error instanceof Duplicate)) throw error;
    });
  }

  #typeName(type: Type): string {
    const { types } = this.adapter;
    if (typeof type === "number") return types.shortText(type);
    if (type === "id" || type === "serial") return types.id;
    if (type === "integer") return types.integer;
    return type === "text" ? types.longText : type;
  }
}

function constrain(column: ColumnDefinitionBuilder, type: Type): ColumnDefinitionBuilder {
  if (type === "serial") return column.primaryKey().autoIncrement();
  return type === "id" ? column.primaryKey() : column.notNull();
}
