CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- `work` is what the job was asked and how far it is. It is dropped when the job ends.
CREATE TABLE jobs (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  lock TEXT NOT NULL,
  subject TEXT,
  ended_at INTEGER,
  due INTEGER NOT NULL,
  report TEXT NOT NULL,
  work TEXT
);

CREATE INDEX unfinished ON jobs (lock, position) WHERE ended_at IS NULL;
CREATE INDEX subjects ON jobs (subject) WHERE subject IS NOT NULL;
