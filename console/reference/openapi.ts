// As much of OpenAPI 3.1 as the server's document uses.
import { TIMEOUT_MS } from "../common/resource.ts";

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  format?: string;
  pattern?: string;
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  maxLength?: number;
  maxItems?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

/** By media type. */
export type Content = Record<string, { schema: Schema }>;

export interface Parameter {
  name: string;
  in: string;
  description?: string;
  required?: boolean;
  schema: Schema;
}

export interface Operation {
  operationId: string;
  summary: string;
  description?: string;
  tags: string[];
  /** Any one will do. An empty one needs no credential. */
  security: Record<string, string[]>[];
  parameters?: Parameter[];
  requestBody?: { content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

export interface Endpoint extends Operation {
  method: string;
  path: string;
}

export interface ApiDocument {
  openapi: string;
  info: { title: string; summary: string };
  tags: { name: string }[];
  paths: Record<string, Record<string, Operation>>;
  components: {
    schemas: Record<string, Schema>;
    securitySchemes: Record<string, { name?: string; scheme?: string; description: string }>;
  };
}

export async function fetchDocument(): Promise<ApiDocument> {
  const response = await fetch("/openapi.json", { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`/openapi.json answered HTTP ${response.status}`);
  const text = await response.text();
  const { schemas } = (JSON.parse(text) as ApiDocument).components;
  // Each reference is replaced by its schema here, so that nothing else need look one up.
  return JSON.parse(text, (_name, value: Schema | null) =>
    value?.$ref ? { ...schemas[value.$ref.split("/").at(-1)!], ...value } : value,
  ) as ApiDocument;
}

export function endpointsOf({ paths }: ApiDocument): Endpoint[] {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}
