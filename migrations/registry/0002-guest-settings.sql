UPDATE modes SET record = json_insert(record, '$.settings.guests', NULL, '$.settings.max_player_scores_per_minute', 30);
