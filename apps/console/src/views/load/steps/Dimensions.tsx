import type { JSX } from "react";

import { isObject, type Json, type JsonObject } from "../../../api/json";
import { edit, useDraft } from "../draft";
import { FlagSetting, RemoveButton } from "../settings";
import { type Changes, flagAt, listAt, nameOf, textAt, typeOf } from "../spec";

export const DIMENSIONS = "dimensionsSpec/dimensions";
const TAKES_ALL = "dimensionsSpec/includeAllDimensions";
const DISCOVERS = "dimensionsSpec/useSchemaDiscovery";
const TYPES = ["string", "long", "double", "float", "auto"];

/** A spec that lists no dimension takes all fields, and must go on doing so. */
export function withDimension(spec: JsonObject, name: string): Changes {
  const listed = listAt(spec, DIMENSIONS);
  return listed.map(nameOf).includes(name)
    ? {}
    : {
        [DIMENSIONS]: [...listed, { type: "auto", name }],
        ...(listed.length === 0 && !flagAt(spec, DISCOVERS) && { [TAKES_ALL]: true }),
      };
}

function Dimension({ dimension, number }: { dimension: Json; number: number }): JSX.Element {
  const { spec } = useDraft();
  const at = `${DIMENSIONS}/${number}`;
  const [name, type] = [nameOf(dimension), typeOf(dimension)];
  const sum = { type: type === "long" ? "longSum" : "doubleSum", name, fieldName: name };
  return (
    <tr>
      <td className="load-name">{name}</td>
      <td>
        <select
          aria-label={`Type of ${name}`}
          value={type}
          onChange={(event) =>
            edit({ [at]: { ...(isObject(dimension) ? dimension : { name }), type: event.target.value } })
          }
        >
          {[...new Set([...TYPES, type])].map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </td>
      <td className="numeric">
        {["long", "double", "float"].includes(type) && flagAt(spec, "granularitySpec/rollup", true) && (
          <button
            type="button"
            aria-label={`Sum ${name}`}
            title="Make it a metric"
            onClick={() => edit({ [at]: undefined, metricsSpec: [...listAt(spec, "metricsSpec"), sum] })}
          >
            Sum
          </button>
        )}{" "}
        <RemoveButton what={`the dimension ${name}`} onClick={() => edit({ [at]: undefined })} />
      </td>
    </tr>
  );
}

export function Dimensions({ fields }: { fields: string[] }): JSX.Element {
  const { spec } = useDraft();
  const listed = listAt(spec, DIMENSIONS);
  const metrics = listAt(spec, "metricsSpec");
  const used = new Set([
    textAt(spec, "timestampSpec/column"),
    ...[...listed, ...metrics].map(nameOf),
    ...metrics.map((_, number) => textAt(spec, `metricsSpec/${number}/fieldName`)),
  ]);
  const unlisted = fields.filter((name) => !used.has(name));
  const takesAll = listed.length === 0 || flagAt(spec, TAKES_ALL) || flagAt(spec, DISCOVERS);
  return (
    <>
      <h3>Dimensions</h3>
      {listed.length === 0 ? (
        <p className="muted">None is listed, so every field becomes a dimension.</p>
      ) : (
        <table className="load-columns" aria-label="Dimensions">
          <tbody>
            {listed.map((dimension, number) => (
              <Dimension key={number} dimension={dimension} number={number} />
            ))}
          </tbody>
        </table>
      )}
      {unlisted.length > 0 && (
        <div className="row">
          <span className="muted">{takesAll ? "Not listed:" : "Not loaded:"}</span>
          {unlisted.map((name) => (
            <button
              type="button"
              key={name}
              aria-label={`Add the dimension ${name}`}
              onClick={() => edit(withDimension(spec, name))}
            >
              + {name}
            </button>
          ))}
        </div>
      )}
      {flagAt(spec, DISCOVERS) ? (
        <FlagSetting at={DISCOVERS} label="Discover other fields and their types" />
      ) : (
        <FlagSetting
          at={TAKES_ALL}
          label="Also load fields that are not listed"
          hint="As text, also those that the sample lacks."
        />
      )}
    </>
  );
}
