export type ProblemStatus = 400 | 401 | 403 | 404 | 409 | 413 | 426 | 429 | 500 | 503;

/** An expected failure as plain data, which is how it crosses an object call. */
export interface Refusal {
  status: ProblemStatus;
  code: string;
  detail: string;
  /** Seconds. */
  retryAfter?: number;
}

/** The one exception whose text may reach a caller. Any other is a bug or an outage. */
export class Problem extends Error {
  readonly refusal: Refusal;

  constructor(status: ProblemStatus, code: string, detail: string, retryAfter?: number) {
    super(detail);
    this.refusal = { status, code, detail, retryAfter };
  }
}

export type Outcome<T> = { value: T; refusal?: undefined } | { refusal: Refusal };

export function refused(error: unknown): { refusal: Refusal } {
  if (error instanceof Problem) return { refusal: error.refusal };
  throw error;
}

export function attempt<T>(work: () => T): Outcome<T> {
  try {
    return { value: work() };
  } catch (error) {
    return refused(error);
  }
}

export function attemptAsync<T>(work: () => Promise<T>): Promise<Outcome<T>> {
  return work().then((value) => ({ value }), refused);
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if (!outcome.refusal) return outcome.value;
  const { status, code, detail, retryAfter } = outcome.refusal;
  throw new Problem(status, code, detail, retryAfter);
}

/** A value as an error quotes it: short enough to read, whatever was sent. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value, shallow()) ?? "nothing";
  return text.length > 80 ? `${text.slice(0, 77).toWellFormed()}...` : text;
}

/** Stops after a few values, so that quoting deeply nested input cannot overflow the stack. */
function shallow(): (key: string, value: unknown) => unknown {
  let left = 20;
  return (_key, value) => (left-- > 0 ? value : undefined);
}

export function invalid(field: string, value: unknown, rule: string, code = "invalid_field"): Problem {
  return new Problem(400, code, `${field} is ${quote(value)}: ${rule}`);
}

export function assert(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`invariant broken: ${message}`);
}
