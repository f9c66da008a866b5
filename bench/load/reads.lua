-- Cycles through the paths in a file. There is no response hook, which would make wrk copy every body:
-- it counts refusals by itself.
local requests, position = {}, 0

function init(args)
  for path in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
end

function request()
  position = position % #requests + 1
  return requests[position]
end

function done(summary)
  local errors = summary.errors
  io.write(string.format('{"issued":%d,"succeeded":%d,"failed":%d,"seconds":%f}\n',
    summary.requests, summary.requests - errors.status,
    errors.status + errors.connect + errors.read + errors.write, summary.duration / 1e6))
end
