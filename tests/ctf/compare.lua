-- Holds what `tracemill events` printed against what babeltrace2 did, line by line.
-- usage: lua5.4 compare.lua OURS THEIRS

-- A line's time and name, and then each of its values, after its name if it has one.
local function parts_of(line, head)
  local time, name, rest = line:match(head)
  local parts = { time, name }
  rest = rest:gsub('%( "(%w+)" : container = %d+ %)', "%1"):gsub("%[%d+%] = ", ""):gsub(" = ", "=")
  rest = rest:gsub('"(.-)"', function(text)
    return "'" .. text:gsub("[ ,]", "~")
  end)
  for part in rest:gmatch("[^ ,{}%[%]]+") do
    -- A sequence shows its own length, and where the CPU stands in a line is no matter.
    if part:find("^cpu_id=") then
      table.insert(parts, 3, part)
    elseif not part:find("^_%w+_len%a*=") then
      table.insert(parts, part:find("=0x") and part:lower() or part)
    end
  end
  return table.concat(parts, " ")
end

local ours, count = io.lines(arg[1]), 0
for theirs in io.lines(arg[2]) do
  if not theirs:find("^discarded") then
    local wanted = parts_of(theirs, "^%[(.-)%] (.-): (.*)")
    local got = parts_of((ours() or ""):gsub("^(%S+) %b[]", "%1"), "^(%S*) ?(%S*)(.*)")
    assert(got == wanted, ("\n%s\nis not\n%s"):format(got, wanted))
    count = count + 1
  end
end
assert(count > 0 and not ours(), "the numbers of events differ")
