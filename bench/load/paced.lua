-- An open loop, with one thread for each connection so that a reply can be matched to its request. Each request is
-- timed from when it was due, so a stall counts against every request that it delays. A failure prints as null.
local now = require("clock")

local NEVER_MS = 1e8
local lanes, calls, timings = 0, {}, {}

local function nowMs()
  return now() * 1e3
end

function setup(thread)
  thread:set("lane", lanes)
  lanes = lanes + 1
end

function init(args)
  for line in io.lines(args[1] .. "/" .. lane) do
    local due, wanted, path, signature, body = line:match("^(.-)\t(.-)\t(.-)\t(.-)\t(.*)$")
    local headers = { ["Content-Type"] = "application/json", ["Rostrum-Signature"] = signature }
    local text = body == "" and wrk.format("GET", path) or wrk.format("POST", path, headers, body)
    calls[#calls + 1] = { due = tonumber(args[2]) + tonumber(due), wanted = wanted, text = text }
  end
end

function delay()
  local call = calls[#timings + 1]
  return call and math.max(0, math.ceil(call.due - nowMs())) or NEVER_MS
end

function request()
  return calls[#timings + 1].text
end

function response(status, _, body)
  local call = calls[#timings + 1]
  local succeeded = status < 300 and body:find(call.wanted, 1, true) and not body:find('"approximate"', 1, true)
  timings[#timings + 1] = succeeded and string.format("%.2f", nowMs() - call.due) or "null"
  if #timings < #calls then return end
  io.write(string.format('{"lane":%d,"timings":[%s]}\n', lane, table.concat(timings, ",")))
  io.flush()
end
