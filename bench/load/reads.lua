-- Cycles through the paths in a file. A reply fails if it is refused, or if it holds the text given after the file.
local requests, position, threads = {}, 0, {}
unwanted = 0

function setup(thread)
  threads[#threads + 1] = thread
end

function init(args)
  for path in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
  -- Only if needed, since a response hook makes wrk copy every body. It counts refusals by itself.
  response = args[2] and function(status, _, body)
    if status < 400 and body:find(args[2], 1, true) then unwanted = unwanted + 1 end
  end
end

function request()
  position = position % #requests + 1
  return requests[position]
end

function done(summary)
  local errors = summary.errors
  local bad = errors.status
  for _, thread in ipairs(threads) do bad = bad + thread:get("unwanted") end
  io.write(string.format('{"issued":%d,"succeeded":%d,"failed":%d,"seconds":%f}\n',
    summary.requests, summary.requests - bad, bad + errors.connect + errors.read + errors.write, summary.duration / 1e6))
end
