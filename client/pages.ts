/** Follows `next_cursor` to the end. A page is fetched only when the one before it is used up. */
export async function* pages<Page extends { next_cursor: string | null }>(
  fetchPage: (cursor: string | undefined) => Promise<Page>,
): AsyncGenerator<Page> {
  let cursor: string | undefined;
  do {
    const page = await fetchPage(cursor);
    yield page;
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined);
}

/** As Array.fromAsync, which some browsers in use lack. */
export async function collect<Item>(all: AsyncIterable<Item>): Promise<Item[]> {
  const collected: Item[] = [];
  for await (const item of all) collected.push(item);
  return collected;
}
