import { DatabaseSync } from "node:sqlite";

/** A database with no name spills to a temporary file, so memory does not grow with the import. */
export function scratchDatabase(schema: string): DatabaseSync {
  const database = new DatabaseSync("");
  database.exec(`PRAGMA journal_mode = OFF; PRAGMA cache_size = -32768; ${schema}; BEGIN`);
  return database;
}
