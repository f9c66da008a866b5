// The modes that a key or a webhook covers. They are picked, never typed: the API takes any name, even a mistyped one.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { textsOf } from "../common/action.ts";
import { Badge } from "../common/parts.tsx";
import { type Resource, useResource } from "../common/resource.ts";
import { Loaded } from "../common/states.tsx";
import { useOperator } from "./context.ts";
import { Checks } from "./fields.tsx";

export function useModeNames(): Resource<string[]> {
  const { api } = useOperator();
  return useResource(async () => (await api.admin.modes()).map(({ name }) => name), [api]);
}

export function ModesField(): VNode {
  const names = useModeNames();
  const [coversAll, setCoversAll] = useState(true);
  return (
    <fieldset class="modes-field">
      <legend>Modes</legend>
      <div class="checks">
        <label>
          <input
            type="checkbox"
            name="every_mode"
            checked={coversAll}
            onChange={(event) => setCoversAll(event.currentTarget.checked)}
          />
          Every mode, future ones too
        </label>
      </div>
      {!coversAll && (
        <Loaded resource={names}>
          {(values) =>
            values.length > 0 ? (
              <Checks legend="Only these modes" name="modes" values={values} checked={[]} />
            ) : (
              <p class="muted">There are no modes yet.</p>
            )
          }
        </Loaded>
      )}
    </fieldset>
  );
}

/** The value of a `ModesField`, as the API takes it. */
export function modesOf(fields: FormData): string[] | undefined {
  if (fields.has("every_mode")) return undefined;
  const modes = textsOf(fields, "modes");
  if (modes.length === 0) throw new Error("Tick at least one mode.");
  return modes;
}

/** Marks each of `covered` that is not among the `existing` modes, once those are known. */
export function CoveredModes({
  covered,
  existing,
}: {
  covered: string[] | null;
  existing: string[] | undefined;
}): VNode {
  if (!covered) return <>All</>;
  return (
    <span class="badges">
      {covered.map((name) =>
        existing && !existing.includes(name) ? (
          <Badge key={name} tone="warn">
            {name}: no such mode
          </Badge>
        ) : (
          <Badge key={name}>{name}</Badge>
        ),
      )}
    </span>
  );
}
