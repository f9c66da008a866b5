-- Lua's own clock has whole seconds.
local ffi = require("ffi")
ffi.cdef("typedef struct { long seconds; int micros; } moment; int gettimeofday(moment *, void *);")
local moment = ffi.new("moment")

return function()
  ffi.C.gettimeofday(moment, nil)
  return tonumber(moment.seconds) + moment.micros / 1e6
end
