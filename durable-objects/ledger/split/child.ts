// The new ledger's side of a split. It has no identity, and so serves no one, until the last parcel.
import type { Parcel } from "../../../shared/protocol/ledger.ts";
import type { Platform } from "../../../shared/protocol/platform.ts";
import { sendDue } from "../delivery/sending.ts";
import type { Opening } from "../opening.ts";
import { deleteRow, TABLES, writeRow } from "./tables.ts";

interface Received {
  number: number;
  token: string;
}

/** Returns the token of the copy that it holds. Any answer but the parcel's own token tells the parent that the copy is lost. */
export function receive(
  opening: Opening,
  platform: Platform,
  { number, token, rows, identity }: Parcel,
): string | undefined {
  const { db } = opening;
  const last = db.get<Received>("received");
  if (opening.parts || number <= (last?.number ?? 0) || (token !== undefined && token !== last?.token))
    return last?.token;
  db.create();
  const received = { number, token: token ?? platform.random(8) };
  db.allOrReset(() => {
    if (token === undefined) for (const [table] of TABLES) db.run(`DELETE FROM ${table}`);
    for (const [table, isGone, values] of rows) (isGone ? deleteRow : writeRow)(db, table, values);
    db.set("received", received);
    if (identity) sendDue(opening.begin(identity));
  });
  return received.token;
}
