"""Submits one signed score and reads the player's rank, with the standard library alone.

Needs ROSTRUM_URL, ROSTRUM_KEY_ID and ROSTRUM_KEY_SECRET, and a mode named arena.
"""

import hmac
import json
import os
import time
from urllib.parse import quote
from urllib.request import Request, urlopen


def sign(secret: str, t: int, method: str, path: str, body: bytes) -> str:
    message = f"{t}.{method}.{path}.".encode() + body
    return hmac.new(secret.encode(), message, "sha256").hexdigest()


def call(method: str, path: str, payload: object = None) -> dict:
    body = b"" if payload is None else json.dumps(payload).encode()
    t = int(time.time())
    v1 = sign(os.environ["ROSTRUM_KEY_SECRET"], t, method, path, body)
    headers = {
        "Rostrum-Signature": f"key={os.environ['ROSTRUM_KEY_ID']},t={t},v1={v1}",
        "Content-Type": "application/json",
        "User-Agent": "my-game-server",
    }
    request = Request(os.environ["ROSTRUM_URL"] + path, body or None, headers, method=method)
    with urlopen(request, timeout=30) as response:
        return json.load(response)


if __name__ == "__main__":
    player = "zoë"
    call("POST", "/v1/scores?wait=true", {"mode": "arena", "player_id": player, "match_id": "m-81", "score": 9500})
    entry = call("GET", f"/v1/boards/arena/all-time/players/{quote(player, safe='')}")
    print(f"rank {entry['rank']} with {entry['score']}")
