// Callers other than the operator.
import { createHmac } from "node:crypto";
import { api, now, ok } from "../harness.ts";

export const makeKey = (fields = {}) => ok("POST", "/v1/keys", { name: "server", ...fields });

/** The options that sign one request. */
export function signature({ key_id, secret }, method, path, body?, t = Math.floor(now() / 1000)) {
  const mac = createHmac("sha256", secret)
    .update(`${t}.${method}.${path}.`)
    .update(body instanceof Uint8Array ? body : (JSON.stringify(body) ?? ""))
    .digest("hex");
  return { token: null, headers: { "rostrum-signature": `key=${key_id},t=${t},v1=${mac}` } };
}

export const signed = (key, method, path, body?, options?) =>
  api(method, path, body, { ...signature(key, method, path, body), ...options });

/** The options for a player's token, from a key or else from the operator. */
export async function tokenFor(key, player) {
  const path = `/v1/players/${player}/token`;
  return { token: (await (key ? signed(key, "POST", path) : api("POST", path))).body.token };
}
