CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- `name` is null once the mode is being deleted, which frees it.
CREATE TABLE modes (id TEXT PRIMARY KEY, name TEXT UNIQUE, record TEXT NOT NULL);

CREATE TABLE keys (id TEXT PRIMARY KEY, record TEXT NOT NULL);

-- Boards that have objects. `numbers` counts the shard and generation ids given out, so that
-- none is used twice even if the board's coordinator is lost.
CREATE TABLE boards (
  mode TEXT NOT NULL,
  window TEXT NOT NULL,
  rules INTEGER NOT NULL,
  segment TEXT NOT NULL,
  numbers INTEGER NOT NULL,
  PRIMARY KEY (mode, window, rules, segment)
) WITHOUT ROWID;

-- Settings whose copy in R2 is out of date. `changes` tells whether one changed again meanwhile.
CREATE TABLE unsaved (path TEXT PRIMARY KEY, changes INTEGER NOT NULL) WITHOUT ROWID;
