-- Index rows are billed like any other, so no table that grows with the players has a secondary index.
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE modes (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;

-- Lists of words that records refer to by number.
CREATE TABLE phrases (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);

-- One player in one mode. `due` is when the first of their scores may be forgotten.
CREATE TABLE careers (
  mode TEXT NOT NULL,
  player TEXT NOT NULL,
  due INTEGER,
  record TEXT NOT NULL,
  PRIMARY KEY (mode, player)
) WITHOUT ROWID;

-- Remembered scores that no longer fit in their career's row.
CREATE TABLE scores (
  mode TEXT NOT NULL,
  player TEXT NOT NULL,
  match TEXT NOT NULL,
  ended_at INTEGER NOT NULL,
  record TEXT NOT NULL,
  PRIMARY KEY (mode, player, match)
) WITHOUT ROWID;

CREATE TABLE names (player TEXT PRIMARY KEY, name TEXT NOT NULL, since INTEGER NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE friends (player TEXT PRIMARY KEY, at INTEGER NOT NULL, ids TEXT NOT NULL) WITHOUT ROWID;

-- The careers that are banned, for listing.
CREATE TABLE bans (
  mode TEXT NOT NULL,
  player TEXT NOT NULL,
  at INTEGER NOT NULL,
  reason TEXT,
  PRIMARY KEY (mode, player)
) WITHOUT ROWID;

CREATE TABLE tombstones (hash TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;

-- The generations to which a board's changes go. A board with no row has generation 0.
CREATE TABLE routes (board TEXT PRIMARY KEY, generations TEXT NOT NULL) WITHOUT ROWID;

-- The outbox. A row goes once its changes are confirmed and its events are in R2.
CREATE TABLE commits (
  id INTEGER PRIMARY KEY,
  since INTEGER NOT NULL,
  change_count INTEGER NOT NULL,
  event_count INTEGER NOT NULL,
  changes BLOB NOT NULL,
  events TEXT NOT NULL
);

-- Keys whose changes could not be applied.
CREATE TABLE parked (
  address TEXT NOT NULL,
  id INTEGER NOT NULL,
  since INTEGER NOT NULL,
  count INTEGER NOT NULL,
  keys BLOB NOT NULL,
  PRIMARY KEY (address, id)
) WITHOUT ROWID;
