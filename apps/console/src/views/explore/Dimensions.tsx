// The top values of the dimensions. Only those of one page are queried.
import type { JSX } from "react";

import type { Column } from "../../api/sql";
import { useParameters } from "../../shell/location";
import { TextField } from "../../ui/fields";
import { formatValue } from "../../ui/format";
import { Card } from "../../ui/Page";
import { Pager } from "../../ui/Pager";
import { Empty, Loaded } from "../../ui/states";
import { Value } from "../../ui/Table";
import { formatAmount } from "./amount";
import { type Choice, type Filter, hasFilter, toggled } from "./choice";
import { type Overview, TOP_VALUES, useTop } from "./reading";
import type { Shape } from "./shape";

const PAGE_SIZE = 8;

interface DimensionsProps {
  shape: Shape;
  choice: Choice;
  overview: Overview;
  /** False while the overview is still that of an earlier choice. */
  isCurrent: boolean;
}

function TopValues({
  shape,
  choice,
  overview,
  isCurrent,
  column,
}: DimensionsProps & { column: Column }): JSX.Element {
  const [, change] = useParameters();
  const top = useTop(shape, choice, column, overview, isCurrent);
  const rows = top.data?.rows.slice(0, TOP_VALUES) ?? [];
  const sizes = rows.map(([, amount]) => Math.abs(Number(amount)) || 0);
  const hasMore = (top.data?.rows.length ?? 0) > TOP_VALUES;
  return (
    <Card title={column.name} actions={hasMore && <small>top {TOP_VALUES}</small>}>
      <Loaded query={top} what="the values">
        {() => (
          <div className="top-values" aria-busy={top.isPlaceholderData}>
            {rows.map(([value = null, amount], at) => {
              const filter: Filter = [column.name, value === null ? null : formatValue(value)];
              return (
                <button
                  key={filter[1] === null ? "null" : `=${filter[1]}`}
                  type="button"
                  title={filter[1] ?? undefined}
                  aria-pressed={hasFilter(choice.filters, filter)}
                  style={{ backgroundSize: `${(100 * (sizes[at] ?? 0)) / (Math.max(...sizes) || 1)}% 100%` }}
                  onClick={() => change({ filter: toggled(choice.filters, filter) })}
                >
                  <Value value={value} /> <span className="numeric">{formatAmount(amount)}</span>
                </button>
              );
            })}
          </div>
        )}
      </Loaded>
    </Card>
  );
}

export function Dimensions(props: DimensionsProps): JSX.Element {
  const [parameters, change] = useParameters();
  const search = parameters.get("find") ?? "";
  const { dimensions } = props.shape;
  const found = dimensions.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const pages = Math.ceil(found.length / PAGE_SIZE);
  const page = Math.max(Math.min(Math.trunc(Number(parameters.get("page"))) || 1, pages), 1);
  const first = (page - 1) * PAGE_SIZE;
  const shown = found.slice(first, first + PAGE_SIZE);
  return (
    <>
      {(dimensions.length > PAGE_SIZE || search) && (
        <div className="heading dimension-pages">
          <TextField
            label="Find a dimension"
            type="search"
            value={search}
            onChange={(find) => change({ find, page: undefined }, { replace: true })}
          />
          <Pager
            label="dimensions"
            first={first}
            pageSize={PAGE_SIZE}
            total={found.length}
            onMove={(next) => change({ page: String(Math.floor(next / PAGE_SIZE) + 1) })}
          />
        </div>
      )}
      {shown.length === 0 && (
        <Empty title={search ? "No dimension has such a name." : "This datasource has no dimensions."}>
          {search ? "Search for fewer letters." : "Choose another measure to see its other columns."}
        </Empty>
      )}
      <div className="dimensions">
        {shown.map((column) => (
          <TopValues key={column.name} column={column} {...props} />
        ))}
      </div>
    </>
  );
}
