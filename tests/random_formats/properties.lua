-- Tries every command on one random trace of one random format, in the current folder. The trace
-- is written, and its meaning worked out, with none of tracemill's code.
-- usage: lua5.4 properties.lua TRACEMILL SEED [every-byte]
package.path = arg[0]:gsub("[^/]*$", "?.lua;") .. package.path
local fields = require("fields")
local json = require("json")

math.randomseed((assert(math.tointeger(tonumber(arg[2])))))
local format = require("format")()
local trace = require("trace")(format)

local function save(path, bytes)
  assert(assert(io.open(path, "wb")):write(bytes)):close()
end

local function load(path)
  local file <close> = io.open(path, "rb")
  return file and file:read("a")
end

local history = {}

local function expect(holds, complaint, ...)
  if not holds then
    local commands = table.concat(history, "\n", math.max(1, #history - 3))
    print(("%s\n%s\nseed %s: %s"):format(format.spec, commands, arg[2], complaint:format(...)))
    os.exit(1)
  end
end

-- Returns what the command printed, and its exit code, which must be one of the digits in `codes`.
local function run(codes, command, ...)
  command = command:format(...)
  table.insert(history, "$ tracemill " .. command)
  local pipe = assert(io.popen(("exec '%s' %s --spec ./random.so 2>said"):format(arg[1], command)))
  local printed, _, how, code = pipe:read("a"), pipe:close()
  local said = load("said")
  expect(
    how == "exit" and codes:find(code) and not said:find("Sanitizer"),
    "%s %d: %s",
    how,
    code,
    said
  )
  return printed, code
end

-- The records that have rows, as `events` prints them.
local function records_in(path, options)
  local records, time = {}, 0
  for line in run("0", "events --json %s %s", path, options or ""):gmatch("[^\n]+") do
    local found = json.read(line)
    if (format.records[found.record] or {}).rows then
      expect(found.time_ns >= time, "this is out of order: %s", line)
      time = found.time_ns
      table.insert(
        records,
        { name = found.record, start = time, stop = time, values = found.fields }
      )
    end
  end
  return records
end

local function nanoseconds(microseconds)
  local whole, fraction = tostring(microseconds):match("(%d+)%.?(%d*)")
  return tonumber(whole .. (fraction .. "000"):sub(1, 3))
end

-- A timeline's events, samples aside, and the names of its threads.
local function events_in(path)
  local events, asked, thread_names = {}, {}, {}
  for _, found in ipairs(json.read(run("0", "convert %s --to json -o -", path)).traceEvents) do
    if found.ph == "e" then
      local request = asked[found.id2["local"]]
      expect(request, "a request ends that never began")
      request.stop = nanoseconds(found.ts)
    elseif found.name == "thread_name" then
      thread_names[found.tid] = found.args.name
    elseif found.ph ~= "M" and found.ph ~= "P" then
      local event =
        { phase = found.ph, name = found.name, thread = found.tid, args = found.args or {} }
      event.start, event.args.doubtful_time = nanoseconds(found.ts), nil
      event.stop = event.start + nanoseconds(found.dur or 0)
      asked[found.id2 and found.id2["local"] or event] = event
      table.insert(events, event)
    end
  end
  return events, thread_names
end

local function only(list, is_wanted)
  local kept = {}
  for i, item in ipairs(list) do
    kept[#kept + 1] = is_wanted(item, i) and item or nil
  end
  return kept
end

local function expect_among(some, all, complaint)
  local counts = {}
  for _, item in ipairs(all) do
    local text = json.canonical(item)
    counts[text] = (counts[text] or 0) + 1
  end
  for _, item in ipairs(some) do
    local text = json.canonical(item)
    counts[text] = (counts[text] or 0) - 1
    local alike = counts[text] < 0
      and only(all, function(other)
        return other.start == item.start
      end)
    expect(not alike, "%s: %s\nat that time: %s", complaint, text, json.canonical(alike))
  end
end

local function expect_between(least, found, most)
  expect_among(least, found, "this is missing")
  expect_among(found, most, "this does not belong")
end

local records = {}
for i, step in ipairs(trace.steps) do
  records[i] =
    { name = step.record.name, start = step.time, stop = step.time, values = step.values }
end

local function the_trace_reads_as_it_was_meant()
  run("0", "check trace")
  expect_between(records, records_in("trace"), records)
  local events, thread_names = events_in("trace")
  expect_between(trace.events, events, trace.events)
  for thread, name in pairs(trace.thread_names) do
    expect(thread_names[thread] == name, "thread %d is called %s", thread, thread_names[thread])
  end
end

local function a_sound_trace_survives_text_and_repair_unchanged()
  save("dump", (run("0", "dump trace")))
  run("0", "assemble dump -o assembled")
  expect(load("assembled") == trace.bytes, "its dump gives other bytes")
  run("0", "repair trace -o repaired")
  expect(load("repaired") == trace.bytes, "its repair has other bytes")
end

-- A bound is often the very time of a record, or just beside it.
local function random_time()
  local time = fields.pick(records).start
    + fields.pick({ 0, 0, 1, -1, math.random(0, (trace.last - trace.first) // 9) })
  return math.min(math.max(time, trace.first), trace.last)
end

local function a_window_cuts_to_a_valid_file_with_the_same_events()
  local a, b = random_time(), random_time()
  local from, till = math.min(a, b), math.max(a, b)
  local function is_inside(item)
    return item.start >= from and item.stop <= till
  end
  local window = ("--from %dns --until %dns"):format(from - trace.first, till - trace.first)
  local inside = only(records, is_inside)
  expect_between(inside, records_in("trace", window), inside)
  if select(2, run(inside[1] and "0" or "01", "cut trace %s -o cut", window)) == 0 then
    run("0", "check cut")
    expect_between(inside, records_in("cut"), records)
    expect_between(only(trace.events, is_inside), events_in("cut"), trace.events)
  end
end

local function public_parts(list)
  local parts = {}
  for i, record in ipairs(list) do
    parts[i] = { name = record.name, start = record.start, values = {} }
    for _, f in ipairs(format.records[record.name].fields) do
      local value = record.values[f.name]
      parts[i].values[f.name] = value and (f.is_private and type(value) or value)
    end
  end
  return parts
end

local function redaction_leaves_no_private_byte_and_all_else()
  expect(fields.is_private_in(trace.bytes), "the trace has nothing to hide")
  run("0", "redact trace -o redacted")
  expect(not fields.is_private_in(load("redacted")), "something private is left")
  run("0", "check redacted")
  expect_between(public_parts(records), public_parts(records_in("redacted")), public_parts(records))
end

local function truncation_gives_a_valid_repair_or_a_clear_refusal(size)
  local function up_to(place)
    return only(records, function(_, i)
      return trace.steps[i][place] <= size
    end)
  end
  local path, safe = "short" .. size, up_to("is_safe_at")
  save(path, trace.bytes:sub(1, size))
  os.remove("repaired")
  if select(2, run(safe[1] and "03" or "013", "repair %s -o repaired", path)) == 1 then
    expect(
      not load("repaired") and load("said"):find("tracemill: " .. path .. ": %a"),
      "the refusal is unclear"
    )
  else
    run("0", "check repaired")
    expect_between(safe, records_in("repaired"), up_to("ends_at"))
  end
  os.remove(path)
end

-- Damage may read as other records, so only the result's form is certain.
local function damage_gives_a_valid_repair_or_a_refusal()
  local at = math.random(#trace.bytes)
  local noise = ("<i8"):pack(math.random(0)):sub(1, math.random(0, 8))
  save("damaged", trace.bytes:sub(1, at) .. noise .. trace.bytes:sub(at + math.random(9)))
  if select(2, run("013", "repair damaged -o repaired")) ~= 1 then
    run("0", "check repaired")
  end
end

save("random.lua", format.spec)
save("trace", trace.bytes)
expect(os.execute("tracemill-gen random.lua --module -o random.so"), "the spec is refused")
the_trace_reads_as_it_was_meant()
a_sound_trace_survives_text_and_repair_unchanged()
redaction_leaves_no_private_byte_and_all_else()
for _ = 1, 5 do
  a_window_cuts_to_a_valid_file_with_the_same_events()
  damage_gives_a_valid_repair_or_a_refusal()
end
for i = 1, arg[3] and #trace.bytes or 10 do
  truncation_gives_a_valid_repair_or_a_clear_refusal(
    arg[3] and i - 1 or math.random(#trace.bytes) - 1
  )
end
