// The controls of forms, each with its label.
import { type InputHTMLAttributes, type JSX, type ReactNode, useId } from "react";

interface FieldProps<T> {
  label: string;
  hint?: ReactNode;
  value: T;
  onChange: (value: T) => void;
}

interface ControlIds {
  id: string;
  "aria-describedby": string | undefined;
}

export function Field(props: {
  label: string;
  hint?: ReactNode;
  children: (ids: ControlIds) => ReactNode;
}): JSX.Element {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      {props.children({ id, "aria-describedby": props.hint ? `${id}-hint` : undefined })}
      {props.hint && <small id={`${id}-hint`}>{props.hint}</small>}
    </div>
  );
}

type InputProps = Omit<InputHTMLAttributes<HTMLInputElement>, "value" | "onChange">;

export function TextField({ label, hint, onChange, ...input }: FieldProps<string> & InputProps): JSX.Element {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <input
          spellCheck={false}
          autoComplete="off"
          {...ids}
          {...input}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export function SelectField<T extends string>(
  props: FieldProps<T> & { options: readonly (T | readonly [value: T, title: string])[] },
): JSX.Element {
  const options = props.options.map((option) =>
    typeof option === "string" ? ([option, option] as const) : option,
  );
  // A value from a spec or a URL must not be shown as another.
  if (!options.some(([value]) => value === props.value)) {
    options.push([props.value, props.value]);
  }
  return (
    <Field label={props.label} hint={props.hint}>
      {(ids) => (
        <select {...ids} value={props.value} onChange={(event) => props.onChange(event.target.value as T)}>
          {options.map(([value, title]) => (
            <option key={value} value={value}>
              {title}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function CheckField({ label, hint, value, onChange }: FieldProps<boolean>): JSX.Element {
  return (
    <div className="field">
      <label className="check">
        <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
        {label}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}
