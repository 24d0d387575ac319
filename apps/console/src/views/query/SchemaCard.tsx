import type { UseQueryResult } from "@tanstack/react-query";
import { type JSX, useState } from "react";
import { Link } from "wouter";

import { useSession } from "../../api/session";
import { TextField } from "../../ui/fields";
import { Card } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { DATASOURCES, type Schema, type SchemaTable, writtenName, writtenTable } from "./schema";

interface Actions {
  /** At the cursor. */
  insert: (text: string) => void;
  /** In place of the editor's text. */
  open: (text: string) => void;
}

function TableEntry({ table, insert, open }: Actions & { table: SchemaTable }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{table.schema === DATASOURCES ? table.name : `${table.schema}.${table.name}`}</summary>
      {isOpen && (
        <div className="entries">
          <button
            type="button"
            className="action"
            onClick={() => open(`SELECT *\nFROM ${writtenTable(table)}\nLIMIT 100`)}
          >
            Select its first rows
          </button>
          {table.columns.map(({ name, type }) => (
            <button
              key={name}
              type="button"
              title={`Insert ${name}`}
              onClick={() => insert(writtenName(name))}
            >
              <span>{name}</span> <small>{type.toLowerCase()}</small>
            </button>
          ))}
        </div>
      )}
    </details>
  );
}

/** The tables whose name matches, and of the others the columns that do. */
function matching(tables: SchemaTable[], search: string): SchemaTable[] {
  const matches = ({ name }: { name: string }): boolean => name.toLowerCase().includes(search.toLowerCase());
  return tables
    .map((table) => (matches(table) ? table : { ...table, columns: table.columns.filter(matches) }))
    .filter(({ columns }) => columns.length > 0);
}

export function SchemaCard({
  schema,
  ...actions
}: Actions & { schema: UseQueryResult<Schema> }): JSX.Element {
  const [search, setSearch] = useState("");
  const mayLoad = useSession().may("write");
  return (
    <Card title="Schema">
      <TextField label="Find a table or column" type="search" value={search} onChange={setSearch} />
      <Loaded query={schema} what="the schema">
        {({ tables }) => {
          const found = matching(tables, search.trim());
          return (
            <div className="side-list">
              {!tables.some((table) => table.schema === DATASOURCES) && (
                <p className="muted">
                  There is no datasource to read. {mayLoad && <Link href="/load">Load a file</Link>}
                </p>
              )}
              {found.length === 0 && <p className="muted">No name matches.</p>}
              {found.map((table) => (
                <TableEntry key={writtenTable(table)} table={table} {...actions} />
              ))}
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
