-- A random format: how it frames records, tells the time and the thread, and keeps its strings.
local fields = require("fields")
local pick = fields.pick

local CLOCKS = {
  { "rate = 1000000000", rate = 1000000000 },
  { "rate = 32768", rate = 32768 },
  { 'rate = header "speed"', rate = 19200000, speed = 19200000 },
  { 'rate = header "speed", per = 1000', rate = 48000000, speed = 48 },
  { 'rate = 1, per = header "speed"', rate = 4000000, speed = 250 },
}
local SPLIT_CLOCK = { 'rate = 1000, seconds = running "seconds"', rate = 1000 }

-- The entries that give a record its time. `write` takes that, and the time before it.
local function random_stamp(how)
  local type = pick(
    ({ delta = { "uleb", "zigzag", "u32" }, wraps = { "u8", "u16be" } })[how] or { "u64", "u32be" }
  )
  if how == "split" then
    return {
      entry = '{ "seconds", u32, sets = "seconds" }, { "stamp", u16, sets = "time" }, ',
      write = function(ticks)
        return fields.encode("u32", ticks // 1000) .. fields.encode("u16", ticks % 1000)
      end,
    }
  end
  return {
    entry = ('{ "stamp", %s, %s = "time" }, '):format(type, how),
    write = function(ticks, before)
      local low_bits = ticks & (type == "u8" and 0xff or 0xffff)
      return fields.encode(
        type,
        how == "delta" and ticks - before or how == "wraps" and low_bits or ticks
      )
    end,
  }
end

local function add_record(format, name, list, rows)
  local record = { name = name, number = #format.records + 1, fields = list, rows = rows }
  format.records[record.number], format.records[name] = record, record
end

local function add_tables(format)
  if format.interns then
    local text = fields.text({}, "value")
    add_record(format, "String", { fields.number("id", { "u8", "uleb" }), text })
  end
  format.call = math.random(3) > 1
    and { fields.address("pc"), fields.text(format, "function", "symbol") }
  local stack = fields.stack(format.call)
  if math.random(2) == 1 then
    return stack
  end
  add_record(format, "Stack", { fields.number("id", { "u8", "uleb" }), stack })
  return {
    name = "stack",
    entry = '{ "stack", u8, index = "stacks" }',
    is_private = true,
    make = stack.make,
    write = function(value, writer)
      return string.char(writer:id_of("Stack", value))
    end,
  }
end

local function add_events(format, stack)
  local function add(name, list, rows)
    if format.threads == "field" then
      table.insert(list, 1, fields.number("thread", { "u8", "u32" }))
    end
    add_record(format, name, fields.add_extras(format, list), rows)
  end
  local function name()
    return fields.text(format, "name", pick({ "label", "user" }))
  end
  local function number(called)
    return fields.number(called, { "u8", "uleb", "u32be" })
  end
  if math.random(2) == 1 then
    add("Enter", { name() }, 'Begin { name = wire "name" }')
    add("Leave", {}, "End { args = {} }")
  else
    add(
      "Edge",
      { fields.enum("side", "side", { "In", "Out" }), name() },
      'Begin { where = { side = "In" }, name = wire "name" }, End { where = { side = "Out" }, args = {} }'
    )
  end
  add("Work", { number("ticks") }, 'Span { duration = wire "ticks" }')
  add("Ask", { number("id") }, 'AsyncBegin { name = "request", id = wire "id" }')
  add("Answer", { number("id") }, 'AsyncEnd { name = "request", id = wire "id", args = {} }')
  add("Mark", { name(), stack }, 'Instant { name = wire "name", stack = wire "stack" }')
  add("Tick", { stack }, 'Sample { stack = wire "stack" }')
  add("Level", { number("value") }, 'Counter { value = wire "value", args = {} }')
  add("Christen", { fields.text(format, "name", "command") }, 'ThreadName { name = wire "name" }')
end

local THREAD_SOURCES =
  { field = 'thread = wire "thread", ', running = 'thread = running "thread", ' }
THREAD_SOURCES.scope = THREAD_SOURCES.running

local function spec_of(format)
  local lines = {}
  local function add(text, ...)
    table.insert(lines, text:format(...))
  end
  local in_packets, scoped = format.blocks == "packet", format.threads == "scope"
  add(
    'format "random" { language = 1, versions = { 1, 2 }, file = "%s",%s',
    in_packets and "packet" or "record",
    format.has_either_order and ' byte_order = "either",' or ""
  )
  add(
    '  header = { prefix = "RND", version = u8, %s%s} }',
    format.has_either_order and 'sets_order = true, { "magic", u16, is = 0x0102 }, ' or "",
    fields.entries(format.header)
  )
  add('clock "time" { %s }', format.clock[1])
  add('enum "colour" { Red = 1, Green = 2 } enum "side" { In = 1, Out = 2 }')
  add(
    'frame "record" { { "number", u8, tag = true }, %s%s }',
    format.stamps_frame and format.stamp.entry or "",
    format.is_sized and '{ "size", uleb }, region { body, len = "size" }, unknown = "keep"'
      or "body"
  )
  if scoped or format.threads == "stream" then
    add('running "thread" { role = "%s" } running "time" { scoped = %s }', format.threads, scoped)
  end
  if format.call then
    add('group "call" { %s}', fields.entries(format.call))
  end
  for _, entries in ipairs({ { "strings", "String", "value" }, { "stacks", "Stack", "stack" } }) do
    if format.records[entries[2]] then
      local text = 'table "%s" { defined_by = "%s", key = "id", value = "%s", scoped = %s }'
      add(text, entries[1], entries[2], entries[3], scoped)
    end
  end
  if in_packets then
    add(
      'frame "packet" { { "number", u8, tag = true }, { "size", u16 }, region { body, len = "size" } }'
    )
  end
  if format.blocks then
    add(
      'record "Block" { frame = "%s", number = 100, doc = "x", resets = %s, %s%s }',
      in_packets and "packet" or "record",
      format.resets,
      fields.entries(format.block),
      in_packets and '{ "records", array "record", count = rest }'
        or format.blocks == "span" and '{ "span", u16, spans = true }, outer = true'
        or ""
    )
  end
  for _, record in ipairs(format.records) do
    local stamp = record.rows and not format.stamps_frame and format.stamp.entry or ""
    add(
      'record "%s" { number = %d, doc = "x", %s%s}',
      record.name,
      record.number,
      stamp,
      fields.entries(record.fields)
    )
    if record.rows then
      add('timeline "%s" { %s%s }', record.name, THREAD_SOURCES[format.threads] or "", record.rows)
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

local function random_format()
  local format = { records = {}, interns = math.random(4) > 1, is_sized = math.random(2) == 1 }
  format.version, format.has_either_order = math.random(2), math.random(3) == 1
  format.threads = pick({ "field", "running", "running", "stream", "scope" })
  format.blocks = format.threads ~= "field" and pick({ "mark", "packet", "span" })
  local how = format.threads == "scope" and pick({ "delta", "sets" })
    or pick({ "delta", "delta", "wraps", "sets", "split" })
  format.stamp, format.clock = random_stamp(how), how == "split" and SPLIT_CLOCK or pick(CLOCKS)
  -- A block's own time may lie before that of the record before it, which no delta could say.
  format.stamps_frame = (not format.blocks or format.blocks == "packet") and math.random(2) == 1
  format.header = { fields.text({}, "host", "host") }
  format.header[2] = format.clock.speed and fields.number("speed", { "u32", "u64be" })
  format.block = { fields.number("thread", { "u8", "u32" }, ', sets = "thread"') }
  local is_relative = (how == "delta" or how == "wraps") and format.threads ~= "scope"
  if is_relative and (format.blocks or how == "wraps" or math.random(2) == 1) then
    table.insert(
      format.blocks and format.block or format.header,
      fields.number("now", { "u64" }, ', sets = "time"')
    )
    format.states_time = true
  end
  format.resets = format.blocks and math.random(3) == 1
  add_events(format, add_tables(format))
  format.spec = spec_of(format)
  return format
end

return random_format
