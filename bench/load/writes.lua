-- Posts each pre-signed line of a file at most once, until the time or the file runs out, then waits for the
-- replies still due. So the harness knows exactly which scores went in. Only new, accepted scores count.
local now = require("clock")

local NEVER_MS = 1e8
local requests, limit, started = {}, 0, nil
local allowed, issued, answered, succeeded, failed = 0, 0, 0, 0, 0

local function isOver()
  return allowed == #requests or now() - started >= limit
end

local function finishIfDone()
  if answered < allowed or not isOver() then return end
  io.write(string.format('{"issued":%d,"succeeded":%d,"failed":%d,"seconds":%f}\n',
    issued, succeeded, failed, now() - started))
  io.flush()
  -- wrk would otherwise sleep out its whole duration.
  os.exit(0)
end

function init(args)
  limit = tonumber(args[3])
  for line in io.lines(args[1]) do
    local tab = line:find("\t", 1, true)
    local headers = { ["Content-Type"] = "application/json", ["Rostrum-Signature"] = line:sub(1, tab - 1) }
    requests[#requests + 1] = wrk.format("POST", args[2], headers, line:sub(tab + 1))
  end
end

-- wrk asks this before each request, and a delay is the only way to hold a connection back.
function delay()
  started = started or now()
  if isOver() then
    finishIfDone()
    return NEVER_MS
  end
  allowed = allowed + 1
  return 0
end

function request()
  -- wrk also asks once to check the script, and sends nothing.
  if issued == allowed then return requests[1] end
  issued = issued + 1
  return requests[issued]
end

function response(status, _, body)
  answered = answered + 1
  if status == 202 then
    for _ in body:gmatch('"duplicate":false') do succeeded = succeeded + 1 end
  else
    failed = failed + 1
  end
  finishIfDone()
end
