-- False until the runner has looked for work that is owed and that it does not know of.
INSERT INTO state VALUES ('recovered', 'false');
