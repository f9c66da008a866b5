import { once } from "node:events";
import { MINUTE } from "../../shared/limits.ts";
import { failure } from "../support.ts";

interface Answer {
  id?: number;
  result?: unknown;
  error?: { message: string };
}

/** A DevTools protocol connection to the Worker's isolate, which locally holds all of its objects too. */
export class Inspector {
  readonly #socket: WebSocket;
  readonly #waiting = new Map<number | undefined, (answer: Answer) => void>();
  #nextId = 1;

  private constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.addEventListener("message", ({ data }) => {
      const answer = JSON.parse(String(data)) as Answer;
      this.#waiting.get(answer.id)?.(answer);
    });
  }

  static async connect(url: URL): Promise<Inspector> {
    const socket = new WebSocket(url);
    await once(socket, "open", { signal: AbortSignal.timeout(MINUTE) });
    return new Inspector(socket);
  }

  async call<T>(method: string, params: object = {}): Promise<T> {
    const id = this.#nextId++;
    const { promise, resolve } = Promise.withResolvers<Answer>();
    const timer = setTimeout(() => resolve({ error: { message: "no answer" } }), MINUTE);
    this.#waiting.set(id, resolve);
    this.#socket.send(JSON.stringify({ id, method, params }));
    const { result, error } = await promise;
    clearTimeout(timer);
    this.#waiting.delete(id);
    if (error) throw failure(`The inspector failed at ${method}: ${error.message}`);
    return result as T;
  }

  /** The JavaScript heap and its array buffers, after a full collection. SQLite's own cache is outside both. */
  async liveBytes(): Promise<number> {
    // workerd never answers HeapProfiler.collectGarbage, but V8 collects before it hands over an allocation profile.
    // Twice, because buffers are freed only after the collection that finds them dead.
    const collect = (): Promise<unknown> =>
      Promise.all([this.call("HeapProfiler.startSampling"), this.call("HeapProfiler.stopSampling")]);
    // Sent together, so that a busy isolate makes little new garbage in between.
    const [, , heap] = await Promise.all([
      collect(),
      collect(),
      this.call<{ usedSize: number; backingStorageSize: number }>("Runtime.getHeapUsage"),
    ]);
    return heap.usedSize + heap.backingStorageSize;
  }

  close(): void {
    this.#socket.close();
  }
}
