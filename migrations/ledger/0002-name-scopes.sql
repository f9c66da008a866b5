-- A row of `names` is the player's newest name. `modes` is the phrase that lists the modes in which it applies, or
-- null for all. `earlier` is JSON: the older names that other modes still show. `renames` is JSON too: the minute in
-- which the player's own renames are being counted, and the count.
ALTER TABLE names ADD COLUMN modes INTEGER;
ALTER TABLE names ADD COLUMN earlier TEXT;
ALTER TABLE names ADD COLUMN renames TEXT;

-- The signed changes that have been made, for as long as their signatures could be used again.
CREATE TABLE signatures (expires INTEGER NOT NULL, mac TEXT NOT NULL, PRIMARY KEY (expires, mac)) WITHOUT ROWID;

UPDATE modes SET record = json_insert(record, '$.settings.guests', NULL, '$.settings.max_player_scores_per_minute', 30);
