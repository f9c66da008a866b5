// A Cloudflare zone rewrites a URL before the Worker sees it: hex digits go to upper case, and escapes of
// - . _ ~ are decoded. The caller signed what it sent, so the signature is tried against each way in which
// the usual encoders write the same URL. All of them name the same thing.

/** Escapes more characters in a path or a query. */
type Encoder = (text: string) => string;

function escaping(characters: RegExp): Encoder {
  return (text) => text.replace(characters, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}

const escapeAll = escaping(/[-._~]/g);

/** Ids follow these parts of a path, and a query's values follow "=". */
const VALUES = /(?<=\/(?:players|scores)\/)[^/]+|(?<==)[^&]+/g;

const ENCODERS: Encoder[] = [
  (text) => text,
  escaping(/~/g),
  (text) => text.replace(VALUES, escapeAll),
  (text) => text.replace(/^[^=]*$|(?<==)[^&]+/g, escapeAll),
];

function inLowerCase(text: string): string {
  return text.replace(/%[0-9A-F]{2}/g, (escape) => escape.toLowerCase());
}

/** The path and query as they came, and then the ways in which they may have been sent. At most 15. */
export function* spellingsOf(target: string): Generator<string> {
  yield target;
  const cut = target.includes("?") ? target.indexOf("?") : target.length;
  const [path, query] = [target.slice(0, cut), target.slice(cut)];
  const others = new Set<string>();
  for (const encode of ENCODERS) {
    for (const spell of [encode, (text: string): string => inLowerCase(encode(text))])
      others.add(spell(path) + query).add(spell(path) + spell(query));
  }
  others.delete(target);
  yield* others;
}
