-- A coordinator now has many boards, each named by its key prefix. The one that it had has the empty prefix.

-- The histogram bins of a board's entries in one shard, as of one of the shard's versions. Never empty.
CREATE TABLE bins (
  shard INTEGER NOT NULL,
  prefix BLOB NOT NULL,
  version INTEGER NOT NULL,
  step INTEGER NOT NULL,
  bins TEXT NOT NULL,
  PRIMARY KEY (shard, prefix)
) WITHOUT ROWID;
INSERT INTO bins SELECT shard, x'', version, step, buckets FROM samples WHERE buckets != '[]';
DROP TABLE samples;

-- A hash of whoever was last seen in first place on each board.
CREATE TABLE leaders (prefix BLOB PRIMARY KEY, hash TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO leaders SELECT x'', json_extract(value, '$.leader') FROM state
  WHERE name = 'layout' AND json_extract(value, '$.leader') IS NOT NULL;

ALTER TABLE graves RENAME TO former_shards;
