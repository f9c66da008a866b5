// A JSON schema as a nested list of fields.
import type { VNode } from "preact";
import { formatNumber } from "../common/format.ts";
import type { Schema } from "./openapi.ts";

/** A longer pattern is for machines. */
const READABLE_PATTERN = 32;

function variantsOf(schema: Schema): Schema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(variantsOf) ?? [schema];
}

function typeOf(schema: Schema): string {
  const names = variantsOf(schema).flatMap((variant) => {
    const { type = "any", items, additionalProperties: values, format } = variant;
    if (variant.const !== undefined) return JSON.stringify(variant.const);
    if (variant.enum) return variant.enum.map((value) => JSON.stringify(value));
    if (items) return `list of ${typeOf(items)}`;
    if (typeof values === "object" && values.type) return `map of ${typeOf(values)}`;
    return format ?? type;
  });
  return [...new Set(names)].join(" | ");
}

function limitsOf({ minimum, exclusiveMinimum, maximum, maxLength, maxItems, default: preset }: Schema): string[] {
  // Every integer has the bounds of a safe one, which say nothing about the field.
  const limit = (words: string, value: number | undefined, unit = ""): string[] =>
    value === undefined || Math.abs(value) === Number.MAX_SAFE_INTEGER
      ? []
      : [`${words} ${formatNumber(value)}${unit}`];
  return [
    ...limit("at least", minimum),
    ...limit("above", exclusiveMinimum),
    ...limit("at most", maximum),
    ...limit("at most", maxLength, " characters"),
    ...limit("at most", maxItems, " items"),
    ...(preset === undefined ? [] : [`default ${JSON.stringify(preset)}`]),
  ];
}

/** The objects that a value may be, or be a list of. */
function shapesOf(schema: Schema): Schema[] {
  return variantsOf(schema).flatMap((variant) =>
    variant.items ? shapesOf(variant.items) : variant.properties ? [variant] : [],
  );
}

/** Text in which backticks mark code. */
export function Prose({ text }: { text: string }): VNode {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

interface FieldProps {
  name: string;
  schema: Schema;
  /** Such as "required". */
  flag: string | undefined;
  isReply?: boolean;
}

export function SchemaField({ name, schema, flag, isReply }: FieldProps): VNode {
  const { description, pattern } = schema;
  const limits = limitsOf(schema);
  return (
    <li>
      <p class="signature">
        <code class="field-name">{name}</code>
        <span class="type">{typeOf(schema)}</span>
        {flag && <span class={`flag ${flag}`}>{flag}</span>}
        {!isReply && limits.length > 0 && <span class="type">{limits.join(", ")}</span>}
        {pattern && pattern.length <= READABLE_PATTERN && <code class="type">{pattern}</code>}
      </p>
      {description && (
        <p class="muted">
          <Prose text={description} />
        </p>
      )}
      {shapesOf(schema).length > 0 && (
        <details class="nested">
          <summary>Fields of {name}</summary>
          <SchemaFields schema={schema} isReply={isReply} />
        </details>
      )}
    </li>
  );
}

/** A request marks the fields that it needs, and a reply those that may be absent. */
export function SchemaFields({ schema, isReply }: { schema: Schema; isReply?: boolean }): VNode {
  const flagOf = (isRequired: boolean): string | undefined => {
    if (isReply) return isRequired ? undefined : "optional";
    return isRequired ? "required" : undefined;
  };
  return (
    <>
      {shapesOf(schema).map(({ properties = {}, required = [] }, index) => (
        <>
          {index > 0 && <p class="muted">or</p>}
          <ul class="schema">
            {Object.entries(properties).map(([name, field]) => (
              <SchemaField
                key={name}
                name={name}
                schema={field}
                flag={flagOf(required.includes(name))}
                isReply={isReply}
              />
            ))}
          </ul>
        </>
      ))}
    </>
  );
}
