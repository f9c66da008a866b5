-- When each score in the blocks of a very long history ended, which tells its block. Most players have no row here.
CREATE TABLE matches (
  mode TEXT NOT NULL,
  player TEXT NOT NULL,
  match TEXT NOT NULL,
  ended_at INTEGER NOT NULL,
  PRIMARY KEY (mode, player, match)
) WITHOUT ROWID;

-- Players whom a job may not find on the boards: they were unbanned during a closing, or changed while their level was being emptied.
CREATE TABLE moved (
  mode TEXT NOT NULL,
  player TEXT NOT NULL,
  PRIMARY KEY (mode, player)
) WITHOUT ROWID;

-- So that waking need not read every mode, or every level that has been emptied.
CREATE INDEX team_modes ON modes (id) WHERE instr(record, '"teams":{');
CREATE INDEX clearings_by_time ON cleared_levels (at);
