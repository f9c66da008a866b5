import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Badge, type Tone } from "../common/parts.tsx";
import type { Content, Endpoint } from "./openapi.ts";
import { Prose, SchemaField, SchemaFields } from "./schema.tsx";

const METHOD_TONES: Record<string, Tone> = { GET: "accent", POST: "good", PUT: "warn", DELETE: "bad" };

/** Closed until it is asked for, by a click or by its id in the fragment. */
export function EndpointRow({ endpoint }: { endpoint: Endpoint }): VNode {
  const { operationId, method, path, summary } = endpoint;
  const [isOpen, setOpen] = useState(false);
  const row = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    const reveal = (): void => {
      if (location.hash !== `#${operationId}`) return;
      setOpen(true);
      row.current!.scrollIntoView();
    };
    reveal();
    addEventListener("hashchange", reveal);
    return () => removeEventListener("hashchange", reveal);
  }, [operationId]);
  return (
    <details
      class="endpoint"
      id={operationId}
      ref={row}
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <Badge tone={METHOD_TONES[method]}>{method}</Badge>
        <code>{path}</code>
        <span class="muted">{summary}</span>
      </summary>
      {isOpen && <Details endpoint={endpoint} />}
    </details>
  );
}

function Details({ endpoint }: { endpoint: Endpoint }): VNode {
  const { operationId, description, security, parameters = [], requestBody, responses } = endpoint;
  const callers = security.map((needs) => {
    const [scheme = "anyone", scopes = []] = Object.entries(needs)[0] ?? [];
    return scopes.length > 0 ? `${scheme} with ${scopes.join(", ")}` : scheme;
  });
  return (
    <div class="stack">
      {description && (
        <p>
          <Prose text={description} />
        </p>
      )}
      <div class="spread">
        <p class="cluster muted">
          Callers{" "}
          {callers.map((caller) => (
            <Badge key={caller}>{caller}</Badge>
          ))}
        </p>
        <a class="muted" href={`#${operationId}`}>
          Link
        </a>
      </div>
      {(["path", "query"] as const).map((place) => {
        const here = parameters.filter((parameter) => parameter.in === place);
        return (
          here.length > 0 && (
            <section key={place}>
              <h3>{place === "path" ? "Path" : "Query"}</h3>
              <ul class="schema">
                {here.map(({ name, schema, required, description: about = schema.description }) => (
                  <SchemaField
                    key={name}
                    name={name}
                    schema={{ ...schema, description: about }}
                    flag={required ? "required" : undefined}
                  />
                ))}
              </ul>
            </section>
          )
        );
      })}
      {requestBody && <Body title="Body" content={requestBody.content} />}
      {Object.entries(responses).map(
        ([status, { description: meaning, content = {} }]) =>
          // The default reply is the one error that all routes share, which the page shows once.
          status !== "default" && <Body key={status} title={`${status} ${meaning}`} content={content} isReply />,
      )}
    </div>
  );
}

function Body({ title, content, isReply }: { title: string; content: Content; isReply?: boolean }): VNode {
  const schema = Object.values(content)[0]?.schema;
  return (
    <section>
      <h3>
        {title} <span class="type">{Object.keys(content).join(" or ") || "no body"}</span>
      </h3>
      {schema && <SchemaFields schema={schema} isReply={isReply} />}
    </section>
  );
}
