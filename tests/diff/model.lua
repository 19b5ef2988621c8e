-- A random spec as plain data, with a writer and a reader of its own that share nothing with the
-- generator. Whatever has a name also has an `id`, which no renaming changes.
local model = {}

local state, serial = 0, 0

function model.seed(seed)
  state, serial = seed, 0
end

function model.below(count)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % count
end
local below = model.below

function model.pick(list)
  return list[below(math.max(#list, 1)) + 1]
end
local pick = model.pick

function model.named(stem, thing)
  serial = serial + 1
  thing = thing or {}
  thing.id, thing.name = serial, stem .. serial
  return thing
end
local named = model.named

function model.filter(list, keeps)
  local kept = {}
  for _, item in ipairs(list) do
    kept[#kept + 1] = keeps(item) and item or nil
  end
  return kept
end

function model.copy(value, copies)
  copies = copies or {}
  if type(value) == "table" and not copies[value] then
    copies[value] = {}
    for key, item in pairs(value) do
      copies[value][key] = model.copy(item, copies)
    end
  end
  return copies[value] or value
end

-- Each type's format for string.pack.
local PACKED = { u8 = "I1", u16 = "<I2", u16be = ">I2", u32 = "<I4", u32be = ">I4" }
model.TYPES = { "u8", "u16", "u16be", "u32", "u32be", "uleb" }

function model.is_plain(f)
  return not (f.enum or f.table or f.running or f.when or f.is_subject or f.since)
end

function model.plain_fields(record)
  return model.filter(record.fields, model.is_plain)
end

local function random_record(spec, number)
  local record = named("Rec", { number = number, rows = {} })
  local function add(f)
    f.type = f.type or pick(model.TYPES)
    table.insert(record.fields, named("f", f))
    return f
  end
  record.fields = {}
  add({ type = "uleb", running = spec.running[1], change = "delta" })
  local a, b = add({}), add({ max = below(2) == 0 and 100 or nil })
  local level = add({ type = "u8", enum = spec.enums[1] })
  if below(2) == 0 then
    add({ when = { subject = add({ type = "u8", is_subject = true }), test = "is", value = 0 } })
  end
  local text = below(2) == 0 and add({ type = "uleb", table = pick(spec.tables) })
  if number < 5 then
    add({ running = spec.running[number - 1], change = "sets" })
  end
  if below(2) == 0 then
    add({ since = 2, default = 1 + below(9) })
  end
  record.map = { kind = spec.kinds[number - 2], a, b, option = pick(spec.options) }
  record.rows[1] = {
    target = "Instant",
    where = below(2) == 0 and { subject = level, value = pick(level.enum.values) } or nil,
    name = text or "fixed",
    thread = pick({ spec.running[2], a }),
  }
  record.rows[2] = below(2) == 0 and { target = "Counter", name = "count", value = b } or nil
  return record
end

function model.random()
  local spec = { versions = { 1, 2 }, records = {}, tables = {}, enums = {}, kinds = {} }
  spec.running = { named("time"), named("thread"), named("cpu") }
  spec.members, spec.options = { named("m"), named("m") }, { named("Opt"), named("Opt") }
  spec.hz = named("hz", { type = "u32" })
  spec.rate = pick({ 1000, spec.hz })
  for i = 1, 2 do
    spec.tables[i] = named("texts", { number = i })
    spec.enums[i] = named("levels", { values = {} })
    for value = 0, 2 do
      table.insert(spec.enums[i].values, named("Level", { value = value }))
    end
  end
  for number = 3, 5 + below(2) do
    table.insert(spec.kinds, named("Kind"))
    table.insert(spec.records, random_record(spec, number))
  end
  return spec
end

-- As text

local function each(list, print_one, separator)
  local parts = {}
  for i, item in ipairs(list) do
    parts[i] = print_one(item)
  end
  return table.concat(parts, separator or ", ")
end

local function option(name, value)
  value = type(value) == "table" and ('"%s"'):format(value.name) or value
  return value and (", %s = %s"):format(name, value) or ""
end

local function field_text(f)
  return ('{ "%s", %s'):format(f.name, f.type)
    .. option("max", f.max)
    .. option("enum", f.enum)
    .. option("index", f.table)
    .. option(f.change, f.running)
    .. option("since", f.since)
    .. option("before", f.before)
    .. option("default", f.default)
    .. option(
      "when",
      f.when and ('%s("%s", %d)'):format(f.when.test, f.when.subject.name, f.when.value)
    )
    .. " }"
end

local function source_text(spec, source)
  if type(source) ~= "table" then
    return source and ("%q"):format(source)
  end
  return ('%s "%s"'):format(
    source == spec.hz and "header" or source.type and "wire" or "running",
    source.name
  )
end

local function row_text(spec, record, row)
  local tests =
    { row.where and ('is("%s", "%s")'):format(row.where.subject.name, row.where.value.name) }
  tests[#tests + 1] = row.since and ('atleast("version", %d)'):format(row.since)
  tests[#tests + 1] = row.before and ('below("version", %d)'):format(row.before)
  return ('timeline "%s" { where = { %s }, %s { args = {}%s%s%s } }'):format(
    record.name,
    table.concat(tests, ", "),
    row.target,
    option("name", source_text(spec, row.name)),
    option("thread", source_text(spec, row.thread)),
    option("value", source_text(spec, row.value))
  )
end

local function map_text(spec, record)
  local map, listed = record.map, { [record.map[1].name] = true, [record.map[2].name] = true }
  local filled = model.filter(record.fields, function(f)
    local is_new = not listed[f.name]
    listed[f.name] = true
    return is_new
  end)
  return ('map "%s" { fill = { %s }, %s { %s = wire "%s", %s = wire "%s", how = "%s" } }'):format(
    record.name,
    each(filled, function(f)
      return '"' .. f.name .. '"'
    end),
    map.kind.name,
    spec.members[1].name,
    map[1].name,
    spec.members[2].name,
    map[2].name,
    map.option.name
  )
end

function model.text(spec)
  local lines = {}
  local function add(pattern, ...)
    table.insert(lines, pattern:format(...))
  end
  add(
    'format "t" { language = 1, versions = { %s }, file = "record",',
    table.concat(spec.versions, ", ")
  )
  add('  header = { prefix = "T", version = u8, %s } }', field_text(spec.hz))
  add('frame "record" { { "number", u8, tag = true }, body }')
  local rate = source_text(spec, spec.rate)
  rate = spec.old_rate
      and ('first { when(below("version", 3)) { %s }, %s }'):format(
        source_text(spec, spec.old_rate),
        rate
      )
    or rate
  add('clock "%s" { rate = %s }', spec.running[1].name, rate)
  for _, running in ipairs(spec.running) do
    lines[#lines + 1] = running.initial
      and ('running "%s" { initial = %d }'):format(running.name, running.initial)
  end
  for _, entry in ipairs(spec.tables) do
    add(
      'table "%s" { defined_by = "Text%d", key = "id", value = "text" }',
      entry.name,
      entry.number
    )
    add(
      'record "Text%d" { number = %d, doc = "x", { "id", u8 }, { "text", bytes, len = 2 } }',
      entry.number,
      entry.number
    )
  end
  for _, enum in ipairs(spec.enums) do
    add(
      'enum "%s" { %s }',
      enum.name,
      each(enum.values, function(value)
        return value.name .. " = " .. value.value
      end)
    )
  end
  add('events "e" {} choice "how" { "%s", "%s" }', spec.options[1].name, spec.options[2].name)
  add(
    'detail "d" { { "%s", u64 }, { "%s", u64 }, { "how", "how" } }',
    spec.members[1].name,
    spec.members[2].name
  )
  local is_used = {}
  for _, record in ipairs(spec.records) do
    local head = option("since", record.since) .. option("before", record.before)
    add('record "%s" { number = %d, doc = "%s"%s,', record.name, record.number, record.name, head)
    add("  %s }", each(record.fields, field_text, ",\n  "))
    lines[#lines + 1] = record.map and map_text(spec, record)
    is_used[record.map and record.map.kind.id or false] = true
    for _, row in ipairs(record.rows) do
      add("%s", row_text(spec, record, row))
    end
  end
  for _, kind in ipairs(spec.kinds) do
    add('kind "%s" { detail = "d", rows = %s }', kind.name, is_used[kind.id] or false)
  end
  return table.concat(lines, "\n") .. "\n"
end

-- As bytes

local function has(thing, version)
  return version >= (thing.since or 0) and version < (thing.before or math.huge)
end

local function is_present(f, version, values)
  local when = f.when
  local value = when and values[when.subject.id]
  return has(f, version)
    and (
      not when
      or when.test == "is" and value == when.value
      or when.test == "below" and value < when.value
    )
end

local function pack(type, value)
  if PACKED[type] then
    return string.pack(PACKED[type], value)
  end
  return value < 128 and string.char(value)
    or string.char(value & 127 | 128) .. pack(type, value >> 7)
end

local function unpack(type, bytes, at)
  if PACKED[type] then
    return string.unpack(PACKED[type], bytes, at)
  end
  local byte = assert(bytes:byte(at))
  if byte < 128 then
    return byte, at + 1
  end
  local rest, after = unpack(type, bytes, at + 1)
  return rest << 7 | byte & 127, after
end

local function random_value(f)
  if f.enum or f.is_subject or f.table then
    return below(3) + (f.table and 1 or 0)
  end
  local max = f.max or f.type == "u8" and 255 or 60000
  return pick({ max, below(max), below(max) })
end

-- A trace with every record in it many times.
function model.write(spec, version)
  local parts = { "T", string.char(version), pack(spec.hz.type, 50000) }
  for _, entry in ipairs(spec.tables) do
    for id = 1, 3 do
      table.insert(parts, string.char(entry.number, id, 96 + entry.number, 48 + id))
    end
  end
  for i = 0, 24 * #spec.records - 1 do
    -- The last comes first, so that a running value is read before any record has set it.
    local record, values = spec.records[#spec.records - i % #spec.records], {}
    table.insert(parts, string.char(record.number))
    for _, f in ipairs(record.fields) do
      values[f.id] = random_value(f)
      parts[#parts + 1] = is_present(f, version, values) and pack(f.type, values[f.id]) or nil
    end
  end
  return table.concat(parts)
end

local function read_fields(record, version, bytes, at, running, texts)
  local values, shown = {}, {}
  for _, f in ipairs(record.fields) do
    if is_present(f, version, values) then
      values[f.id], at = unpack(f.type, bytes, at)
      assert(values[f.id] <= (f.max or math.huge))
      if f.running then
        running[f.running.id] = values[f.id] + (f.change == "delta" and running[f.running.id] or 0)
      end
      shown[f.id] = f.table and assert(texts[f.table.number][values[f.id]]) or values[f.id]
      for _, value in ipairs(f.enum and f.enum.values or {}) do
        shown[f.id] = value.value == values[f.id] and "name " .. value.id or shown[f.id]
      end
    elseif not values[f.id] then
      shown[f.id] = f.default
    end
  end
  return values, shown, at
end

-- All that a trace says, as facts by their keys. It raises an error if the trace is invalid.
function model.read(spec, bytes)
  local version, facts, running, texts = bytes:byte(2), {}, {}, { {}, {} }
  local hz, at = unpack(spec.hz.type, bytes, 3)
  local rate = version < 3 and spec.old_rate or spec.rate
  for _, one in ipairs(spec.running) do
    running[one.id] = one.initial or 0
  end
  local count = 0
  while at <= #bytes do
    local number = bytes:byte(at)
    if texts[number] then
      texts[number][bytes:byte(at + 1)], at = bytes:sub(at + 2, at + 3), at + 4
    else
      local record = model.filter(spec.records, function(r)
        return r.number == number and has(r, version)
      end)[1]
      local values, shown
      values, shown, at = read_fields(record, version, bytes, at + 1, running, texts)
      count = count + 1
      local function say(key, value)
        facts[count .. ": " .. key] = value
      end
      say("record", record.id)
      say("time_ns", running[spec.running[1].id] * 1000000000 // (rate == spec.hz and hz or rate))
      for _, known in ipairs({ shown, running }) do
        for id, value in pairs(known) do
          say("value " .. id, value)
        end
      end
      local map = record.map
      say(
        "event",
        map
          and table.concat({ map.kind.id, shown[map[1].id], shown[map[2].id], map.option.id }, " ")
      )
      for _, row in ipairs(record.rows) do
        if
          has(row, version)
          and (not row.where or values[row.where.subject.id] == row.where.value.value)
        then
          local parts = { row.target }
          for i, member in ipairs({ "name", "thread", "value" }) do
            local source = row[member]
            parts[i + 1] = type(source) == "table" and (shown[source.id] or running[source.id])
              or source
              or "none"
          end
          say(table.concat(parts, " "), true)
        end
      end
      say("rows", #model.filter(record.rows, function(row)
        return row.where
          and has(row, version)
          and values[row.where.subject.id] == row.where.value.value
      end))
    end
  end
  return facts
end

return model
