#!/bin/sh
# Submits one signed score. Needs ROSTRUM_URL, ROSTRUM_KEY_ID and ROSTRUM_KEY_SECRET, and a mode named arena.
set -eu

path='/v1/scores?wait=true'
body='{"mode":"arena","player_id":"ana","match_id":"m-81","score":9000,"name":"Ana"}'
t=$(date +%s)
v1=$(printf '%s' "$t.POST.$path.$body" | openssl dgst -sha256 -hmac "$ROSTRUM_KEY_SECRET" | sed 's/.* //')

curl --silent --show-error --fail-with-body --max-time 30 "$ROSTRUM_URL$path" \
  --header "Rostrum-Signature: key=$ROSTRUM_KEY_ID,t=$t,v1=$v1" \
  --header 'Content-Type: application/json' \
  --data-binary "$body"
