import { useEffect, useMemo, useState } from "preact/hooks";

export interface Resource<Value> {
  /** Undefined until the first load. It outlasts a failed refresh, so that a blip does not blank the page. */
  value: Value | undefined;
  error: Error | undefined;
  reload: () => void;
}

interface Outcome<Value> {
  subject: object;
  value?: Value;
  error?: Error;
}

/** Loads afresh when `inputs` change, and again `refreshMs` after each load while the tab is visible. */
export function useResource<Value>(load: () => Promise<Value>, inputs: unknown[], refreshMs?: number): Resource<Value> {
  // Names what is being loaded, so that no render shows the outcome of earlier inputs.
  const subject = useMemo(() => ({}), inputs);
  const [outcome, setOutcome] = useState<Outcome<Value>>();
  const [reloads, setReloads] = useState(0);

  useEffect(() => {
    const ended = new AbortController();
    let timer: number | undefined;
    const run = async (): Promise<void> => {
      const next = await load().then(
        (value) => ({ value }),
        (error: Error) => ({ error }),
      );
      if (ended.signal.aborted) return;
      setOutcome((last) => ({ subject, value: last?.subject === subject ? last.value : undefined, ...next }));
      if (refreshMs !== undefined) timer = setTimeout(runOnceVisible, refreshMs);
    };
    const runOnceVisible = (): void => {
      if (!document.hidden) return void run();
      document.addEventListener("visibilitychange", runOnceVisible, { once: true, signal: ended.signal });
    };
    void run();
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [subject, reloads, refreshMs]);

  const current = outcome?.subject === subject ? outcome : undefined;
  return { value: current?.value, error: current?.error, reload: () => setReloads((count) => count + 1) };
}
