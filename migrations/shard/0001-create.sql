CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- A page holds every change up to its `version`; later ones are in the journal.
-- `entries` comes last so that waking reads the other columns without it.
CREATE TABLE pages (
  id INTEGER PRIMARY KEY,
  low BLOB NOT NULL,
  count INTEGER NOT NULL,
  version INTEGER NOT NULL,
  entries BLOB NOT NULL
);

-- `headers` is JSON, with an item for each delivery in `changes`.
CREATE TABLE journal (id INTEGER PRIMARY KEY, headers TEXT NOT NULL, changes BLOB NOT NULL);
