const MAX_BATCH_SCORES = 1000;
/** Half of the server's limit on a body, which leaves ample room for the rest of the request. */
const MAX_BATCH_BYTES = 1024 * 1024;

/** Cuts any number of items into requests that the server takes, in order. */
export async function* inBatches<Item>(items: Iterable<Item> | AsyncIterable<Item>): AsyncGenerator<Item[]> {
  const utf8 = new TextEncoder();
  let batch: Item[] = [];
  let bytes = 0;
  for await (const item of items) {
    const size = utf8.encode(JSON.stringify(item)).length;
    if (batch.length === MAX_BATCH_SCORES || (batch.length > 0 && bytes + size > MAX_BATCH_BYTES)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(item);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}
