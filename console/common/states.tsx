// What a part of a page shows when it has nothing else to: loading, late, empty and failed.
import type { ComponentChildren, VNode } from "preact";
import { messageOf } from "./format.ts";
import type { Resource } from "./resource.ts";

export function Loading({ rows = 3 }: { rows?: number }): VNode {
  return (
    <div class="loading" role="status" aria-label="Loading">
      {Array.from({ length: rows }, () => (
        <i />
      ))}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

export function Failure({ error, onRetry }: { error: Error | undefined; onRetry?: () => void }): VNode | null {
  if (!error) return null;
  return (
    <div class="failure" role="alert">
      <span>{messageOf(error)}</span>
      {onRetry && (
        <button type="button" class="quiet" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Warning({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="warning" role="status">
      {children}
    </p>
  );
}

interface LoadedProps<Value> {
  resource: Resource<Value>;
  children: (value: Value) => ComponentChildren;
}

export function Loaded<Value>({ resource: { value, error, isLate, reload }, children }: LoadedProps<Value>): VNode {
  return (
    <>
      <Failure error={error} onRetry={reload} />
      {isLate && !error && (
        <Warning>The server is slow to answer.{value !== undefined && " What is shown may be out of date."}</Warning>
      )}
      {value === undefined ? !error && <Loading /> : children(value)}
    </>
  );
}
