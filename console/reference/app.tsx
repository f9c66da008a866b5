import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { capitalise } from "../common/format.ts";
import { Brand, Card } from "../common/parts.tsx";
import { useResource } from "../common/resource.ts";
import { Empty, Loaded } from "../common/states.tsx";
import { EndpointRow } from "./endpoint.tsx";
import { type ApiDocument, endpointsOf, fetchDocument } from "./openapi.ts";
import { Prose, SchemaFields } from "./schema.tsx";

export function App(): VNode {
  const api = useResource(fetchDocument, []);
  return (
    <main class="stack">
      <header class="spread">
        <Brand />
        <nav class="cluster" aria-label="Related">
          <a class="button" href="/openapi.json">
            openapi.json
          </a>
          <a class="button" href="/console/">
            Console
          </a>
        </nav>
      </header>
      <h1>API reference</h1>
      <Loaded resource={api}>{(loaded) => <Reference api={loaded} />}</Loaded>
    </main>
  );
}

function Reference({ api }: { api: ApiDocument }): VNode {
  const [filter, setFilter] = useState("");
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const endpoints = endpointsOf(api).filter(({ method, path, summary, tags }) => {
    const text = [method, path, summary, ...tags].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const groups = api.tags
    .map(({ name }) => ({ name, members: endpoints.filter(({ tags }) => tags.includes(name)) }))
    .filter(({ members }) => members.length > 0);
  return (
    <div class="reference">
      <nav class="contents" aria-label="Contents">
        <input
          type="search"
          aria-label="Filter routes"
          placeholder="Filter routes"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        {groups.map(({ name }) => (
          <a key={name} href={`#${name}`}>
            {name}
          </a>
        ))}
        {words.length === 0 && <a href="#Shared">Errors and schemas</a>}
      </nav>
      <div class="stack">
        {words.length === 0 && <Credentials api={api} />}
        {groups.map(({ name, members }) => (
          <section key={name} id={name} class="card group" aria-label={name}>
            <h2>{name}</h2>
            {members.map((endpoint) => (
              <EndpointRow key={endpoint.operationId} endpoint={endpoint} />
            ))}
          </section>
        ))}
        {groups.length === 0 && (
          <div class="card">
            <Empty title="No route matches" />
          </div>
        )}
        {words.length === 0 && <SharedSchemas api={api} />}
      </div>
    </div>
  );
}

function Credentials({ api }: { api: ApiDocument }): VNode {
  return (
    <Card
      title="Credentials"
      note="Each route lists its callers. “Anyone” needs no credential, on a mode that allows it."
    >
      <dl class="credentials">
        {Object.entries(api.components.securitySchemes).map(([caller, { name, scheme = "", description }]) => (
          <div key={caller}>
            <dt>{capitalise(caller)}</dt>
            <dd>
              <code>{name ? `${name}: …` : `Authorization: ${capitalise(scheme)} …`}</code>
              <p class="muted">
                <Prose text={description} />
              </p>
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

function SharedSchemas({ api }: { api: ApiDocument }): VNode {
  return (
    <div id="Shared">
      <Card
        title="Errors and schemas"
        note="Any route may answer with a Problem, as application/problem+json (RFC 9457)."
      >
        {Object.entries(api.components.schemas).map(([name, schema]) => (
          <section key={name}>
            <h3>{name}</h3>
            <SchemaFields schema={schema} />
          </section>
        ))}
      </Card>
    </div>
  );
}
