CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Each shard's histogram buckets, as of one of its versions.
CREATE TABLE samples (shard INTEGER PRIMARY KEY, version INTEGER NOT NULL, step INTEGER NOT NULL, buckets TEXT NOT NULL);

-- Shards that have left the map. Each is retired at once, and wiped when `due` comes again.
CREATE TABLE graves (shard INTEGER PRIMARY KEY, retired INTEGER NOT NULL, due INTEGER NOT NULL);
