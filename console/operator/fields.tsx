import type { ComponentChildren, VNode } from "preact";
import { textOf } from "../common/action.ts";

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

/** The names in text such as "arena, duel". */
export function namesIn(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

export function ModesField(): VNode {
  return (
    <Field label="Modes" hint="Separated by commas. Empty covers every mode, future ones too.">
      <input name="modes" autocapitalize="off" spellcheck={false} />
    </Field>
  );
}

/** The value of a `ModesField`, as the API takes it. */
export function modesOf(fields: FormData): string[] | undefined {
  const modes = namesIn(textOf(fields, "modes"));
  return modes.length > 0 ? modes : undefined;
}
