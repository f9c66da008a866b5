import type { ComponentChildren, VNode } from "preact";

interface FieldProps {
  label: ComponentChildren;
  hint?: string;
  children: ComponentChildren;
}

export function Field({ label, hint, children }: FieldProps): VNode {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

interface ChecksProps {
  legend: string;
  name: string;
  values: readonly string[];
  checked: readonly string[];
  hint?: string;
}

/** The form gets `name` once for each value that is ticked. */
export function Checks({ legend, name, values, checked, hint }: ChecksProps): VNode {
  return (
    <fieldset class="field">
      <legend>{legend}</legend>
      <div class="checks">
        {values.map((value) => (
          <label key={value}>
            <input type="checkbox" name={name} value={value} defaultChecked={checked.includes(value)} />
            {value}
          </label>
        ))}
      </div>
      {hint && <small>{hint}</small>}
    </fieldset>
  );
}
