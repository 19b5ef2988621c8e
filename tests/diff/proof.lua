-- Edits random specs, and compares what old bytes mean before and after. `diff` must object if the
-- edit changes or loses anything that they said, and only then. Following its hint must give a spec
-- that the generator accepts, and under which they say the same again.
-- usage: lua5.4 tests/diff/proof.lua FIRST_SEED COUNT
package.path = "./?.lua;" .. package.path
local Report = require("gen.report")
local compare = require("gen.diff.formats")
local load_spec = require("gen.load")
local model = require("tests.diff.model")

local below, pick, named, filter = model.below, model.pick, model.named, model.filter

local function rename(thing)
  thing.name = thing.name .. "x"
end

local function place_of(list, item)
  for i, other in ipairs(list) do
    if other.id == item.id then
      return i
    end
  end
end

local function field_with(record, key)
  return pick(filter(record.fields, function(f)
    return f[key]
  end)) or {}
end

local function other_than(list, item)
  return pick(filter(list, function(other)
    return other ~= item
  end))
end

-- Each edit changes a spec, and perhaps one record of it. One about a field returns that.
local EDITS = {}

function EDITS.rename_anything(spec, record)
  local lists =
    { spec.records, record.fields, spec.tables, spec.running, spec.enums, spec.enums[1].values }
  rename(
    pick(pick(table.move({ spec.kinds, spec.members, spec.options, { spec.hz } }, 1, 4, 7, lists)))
  )
end

function EDITS.exchange_names_of_tables(spec)
  spec.tables[1].name, spec.tables[2].name = spec.tables[2].name, spec.tables[1].name
end

function EDITS.reorder_records_and_rows(spec, record)
  table.insert(spec.records, table.remove(spec.records, 1))
  table.insert(record.rows, table.remove(record.rows, 1))
end

function EDITS.change_type(_, record)
  local f = pick(model.plain_fields(record))
  f.type = pick(model.TYPES)
  return f
end

function EDITS.change_limit(_, record)
  local f = pick(model.plain_fields(record))
  f.max = pick({ 50, 100, 200 })
  return f
end

function EDITS.swap_fields(_, record)
  record.fields[2], record.fields[3] = record.fields[3], record.fields[2]
  return record.fields[2]
end

function EDITS.add_field(_, record)
  local f = named("f", { type = pick(model.TYPES), since = pick({ 2, 3, false }) or nil })
  table.insert(record.fields, 2 + below(#record.fields), f)
  return f
end

function EDITS.drop_field(_, record)
  local f = field_with(record, pick({ "when", "since" }))
  return f.id and table.remove(record.fields, place_of(record.fields, f))
end

function EDITS.change_condition(_, record)
  local when = field_with(record, "when").when or {}
  when.test, when.value = table.unpack(pick({ { "is", 1 }, { "below", 1 }, { "below", 2 } }))
end

function EDITS.change_default(_, record)
  field_with(record, "default").default = 1 + below(9)
end

function EDITS.change_number(spec, record)
  local other = pick(spec.records)
  record.number, other.number =
    other == record and 9 or other.number, other == record and 9 or record.number
end

function EDITS.add_record(spec)
  table.insert(
    spec.records,
    named("Rec", { number = 9, fields = { named("f", { type = "u8" }) }, rows = {} })
  )
end

function EDITS.remove_record(spec)
  table.remove(spec.records)
end

function EDITS.renumber_or_add_enum_value(spec)
  local values = spec.enums[1].values
  if below(2) == 0 then
    values[1].value, values[2].value = values[2].value, values[1].value
  else
    table.insert(values, named("Level", { value = 7 }))
  end
end

function EDITS.use_another_enum(spec, record)
  field_with(record, "enum").enum = spec.enums[2]
  if record.rows[1].where then
    record.rows[1].where.value = spec.enums[2].values[record.rows[1].where.value.value + 1]
  end
end

function EDITS.use_another_table(spec, record)
  field_with(record, "table").table = pick(spec.tables)
end

function EDITS.count_another_running_value(spec, record)
  table.insert(spec.running, named("cycles"))
  record.fields[1].running = pick(spec.running)
end

function EDITS.set_in_place_of_adding(_, record)
  record.fields[1].change = "sets"
end

function EDITS.set_a_running_value(spec, record)
  table.insert(spec.running, named("fresh"))
  local f = record.fields[3]
  -- A later field that sets the same value would hide this one.
  f.change, f.running =
    "sets", other_than({ table.unpack(spec.running, 2) }, spec.running[record.number - 1])
end

function EDITS.change_initial_value(spec)
  spec.running[1 + below(2)].initial = below(2) * 7
end

function EDITS.change_rate(spec)
  spec.rate = pick({ 1000, 2000, spec.hz })
end

function EDITS.change_kind_row(spec, record)
  local map, what = record.map, below(4)
  if what == 0 then
    map[1], map[2] = map[2], map[1]
  elseif what == 1 then
    map.option = pick(spec.options)
  elseif what == 2 then
    map.kind = other_than(spec.kinds, map.kind)
    pick(filter(spec.records, function(other)
      return other ~= record and other.map.kind == map.kind
    end)).map =
      nil
  else
    record.map = nil
  end
end

function EDITS.change_timeline_row(spec, record)
  local row, what = record.rows[1], below(4)
  if what == 0 then
    row.thread = pick({ spec.running[2], spec.running[3], record.fields[2], record.fields[3] })
  elseif what == 1 then
    row.name = pick({ "fixed", "other" })
  elseif what == 2 then
    row.target = "Begin"
  else
    row.where = { subject = field_with(record, "enum"), value = pick(spec.enums[1].values) }
  end
end

function EDITS.add_or_remove_timeline_row(_, record)
  record.rows[2] = not record.rows[2]
      and { target = "Counter", name = "more", value = record.fields[2] }
    or nil
end

-- Each hint by a part of its text, and how to follow it. `old` may be taken apart.
local HINTS = {
  ["under the same name"] = function(old, _, record, f)
    local was = old.record.fields[place_of(old.record.fields, f)]
    was.before, f.since = 3, 3
    table.insert(record.fields, place_of(record.fields, f), was)
  end,
  ["give it since"] = function(_, _, _, f)
    f.since = 3
  end,
  ["keep it, with before"] = function(old, spec, record, f)
    local list, was = f and record.fields or spec.records, f or old.spec.records[#old.spec.records]
    was.before = 3
    table.insert(list, f and place_of(old.record.fields, f) or #list + 1, was)
  end,
  ["declare it again"] = function(_, _, record, f)
    local moved = model.copy(f)
    f.since, moved.before = 3, 3
    table.insert(record.fields, 4, moved)
  end,
  ["keep the old record"] = function(old, spec, record)
    rename(record)
    record.since, old.record.before = 3, 3
    table.insert(spec.records, old.record)
  end,
  ["keep the old row"] = function(old, _, record)
    for _, row in ipairs(record.rows) do
      row.since = 3
    end
    for _, row in ipairs(old.record.rows) do
      row.before, record.rows[#record.rows + 1] = 3, row
    end
  end,
  ["say both"] = function(old, spec)
    spec.old_rate = old.spec.rate == old.spec.hz and spec.hz or old.spec.rate
  end,
}

local function load(spec)
  local path, report = os.tmpname(), Report.new()
  assert(assert(io.open(path, "w")):write(model.text(spec))):close()
  local format = load_spec(path, report)
  os.remove(path)
  return format, report:text()
end

-- The first thing that the traces said under `old`, and do not say under `new`.
local function lost_fact(old, new, traces)
  for _, bytes in ipairs(traces) do
    local is_valid, facts = pcall(model.read, new, bytes)
    for key, value in pairs(model.read(old, bytes)) do
      if not is_valid or facts[key] ~= value then
        return is_valid and ("%s was %s, and is %s"):format(key, value, facts[key])
          or "it is invalid"
      end
    end
  end
end

local names = {}
for name in pairs(EDITS) do
  table.insert(names, name)
end
table.sort(names)

local counts = { objected = 0, quiet = 0, hints = 0 }

-- The hint, if all the marked lines are about one thing and give the same.
local function only_hint(changes)
  local first
  for _, change in ipairs(changes.list) do
    first = first or change.harms and change
    if change.harms and (change.hint ~= first.hint or change.subject ~= first.subject) then
      return ""
    end
  end
  return first and first.hint or ""
end

local function try(seed)
  model.seed(seed)
  local old, name = model.random(), names[seed % #names + 1]
  local traces, new, index =
    { model.write(old, 1), model.write(old, 2) }, model.copy(old), 1 + below(#old.records)
  local record = new.records[index]
  new.versions[3] = 3
  local f = EDITS[name](new, record)
  local function check(holds, text)
    return holds
      or error(
        ("seed %d, %s: %s\n%s\n%s"):format(seed, name, text, model.text(old), model.text(new)),
        0
      )
  end
  local old_format, new_format, faults = assert(load(old)), load(new)
  check(new_format, faults)
  local changes, lost = compare(old_format, new_format), lost_fact(old, new, traces)
  check(
    changes:misreads() == (lost ~= nil),
    (lost or "the meaning is the same") .. ", and diff says:\n" .. changes:text()
  )
  counts[lost and "objected" or "quiet"] = counts[lost and "objected" or "quiet"] + 1
  for text, follow in pairs(HINTS) do
    if only_hint(changes):find(text, 1, true) then
      local spare = model.copy(old)
      follow({ spec = spare, record = spare.records[index] }, new, record, f)
      new_format, faults = load(new)
      check(new_format, "the hint gives a faulty spec: " .. faults)
      changes = compare(old_format, new_format)
      check(
        not changes:misreads() and not lost_fact(old, new, traces),
        "the hint does not help:\n" .. changes:text()
      )
      counts.hints = counts.hints + 1
      break
    end
  end
end

local first, count = math.tointeger(arg[1]), math.tointeger(arg[2])
for seed = first, first + count - 1 do
  try(seed)
end
print(
  ("%d objections, %d quiet, %d hints followed"):format(counts.objected, counts.quiet, counts.hints)
)
assert(
  math.min(counts.objected, counts.quiet, counts.hints) >= count // 5,
  "the edits are one-sided"
)
