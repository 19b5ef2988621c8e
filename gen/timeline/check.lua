-- The checks that need all of a format's rows.
local leaves = require("gen.timeline.leaves")
local source = require("gen.timeline.source")
local targets = require("gen.timeline.targets")
local terms = require("gen.terms")

-- The runtime's TML_MAX_RUNNING and TML_MAX_TABLES.
local MAX_RUNNING, MAX_TABLES = 32, 16

-- The members of a Frame that a field's `holds` declares.
local FRAME_MEMBERS = { address = "address", symbol = "name", path = "file" }

-- The item of a stack needs no row if its fields say what they hold.
---@param scope SourceScope
---@param meaning RecordMeaning
---@return boolean
local function has_frame_row(scope, meaning)
  for _, row in ipairs(meaning.rows) do
    if row.target == "Frame" then
      return true
    end
  end
  local members, seen = {}, {}
  for _, leaf in ipairs(meaning.leaves) do
    local name = leaf.field.kind ~= "list" and FRAME_MEMBERS[leaf.field.holds]
    if name and not seen[name] then
      seen[name], members[#members + 1] =
        true, { name = name, source = { source.of_leaf(scope, leaf) } }
    end
  end
  if seen.address or seen.name then
    table.insert(
      meaning.rows,
      { at = meaning.variant.at, target = "Frame", where = {}, members = members, args = {} }
    )
  end
  return seen.address or seen.name or false
end

---@param scope SourceScope
---@param timeline Timeline
---@param row TimelineRow
---@param operand Operand
local function check_stack(scope, timeline, row, operand)
  local f, has_frames = source.field_of(operand), false
  if not f or f.kind ~= "list" then
    return
  end
  for _, variant in ipairs(f.unit.scalar and {} or f.unit.variants) do
    has_frames = has_frame_row(scope, timeline.meanings[variant]) or has_frames
  end
  local entries = f.unit.scalar and scope.tables[f.index] and scope.tables[f.index].source
  if entries and not entries.value and not timeline.meanings[entries.record].rows[1] then
    has_frame_row(scope, timeline.meanings[entries.record])
  end
  if f.unit.scalar and f.unit.scalar.class == "float" then
    scope.spec.report:add(row.at, ('"%s" holds floats, which are no addresses'):format(f.name))
  elseif not f.unit.scalar and not has_frames then
    scope.spec.report:add(
      row.at,
      ('nothing says what an item of "%s" is in a stack'):format(f.name),
      ('add timeline "%s" { Frame { address = wire "...", name = wire "..." } }'):format(
        f.unit.variants[#f.unit.variants].name
      )
    )
  end
end

-- The units whose records reach the engine: true for records of the trace, false for other items.
---@param timeline Timeline
---@param unit Unit
---@param is_traced boolean
---@param reached table<Unit, boolean>
local function reach(timeline, unit, is_traced, reached)
  if reached[unit] or reached[unit] == is_traced then
    return
  end
  reached[unit] = is_traced
  for _, variant in ipairs(unit.variants) do
    local meaning = timeline.meanings[variant]
    for _, leaf in ipairs(meaning.leaves) do
      if leaves.items(leaf.field) then
        reach(timeline, leaf.field.unit, is_traced and leaf == meaning.inner, reached)
      end
    end
  end
end

---@param scope SourceScope
---@param timeline Timeline
---@param meaning RecordMeaning
---@param is_traced boolean?
local function check_rows(scope, timeline, meaning, is_traced)
  local report, name = scope.spec.report, meaning.variant.name
  local is_frame = meaning.rows[1] and meaning.rows[1].target == "Frame"
  for i, row in ipairs({ table.unpack(meaning.rows) }) do
    local target = targets.named[row.target]
    for _, earlier in ipairs({ table.unpack(meaning.rows, 1, i - 1) }) do
      if earlier.is_final and terms.include(row.where, earlier.where) then
        report:add(
          row.at,
          "this never applies: an earlier row is final, and holds whenever this one does"
        )
      end
    end
    if meaning.variant.defines and is_traced and (row.target == "Frame" or is_frame) then
      if row.target ~= meaning.rows[1].target then
        report:add(row.at, ("%s is a frame of stacks, so it cannot be an event too"):format(name))
      end
    elseif target.is_item and is_traced ~= false then
      report:add(
        row.at,
        ("%s is for the items of an array, and %s is none"):format(row.target, name)
      )
    elseif not target.is_item and not is_traced then
      report:add(row.at, ("%s is no record of the file, nor of an array within one"):format(name))
    elseif not (target.is_item or target.is_timeless or timeline.clock) then
      report:add(
        row.at,
        ("%s needs a time, and the format has no clock"):format(row.target),
        'add clock "time" { rate = TICKS_A_SECOND }, and give a field sets = "time" or delta = "time"'
      )
    end
    for _, member in ipairs(row.members) do
      for _, operand in ipairs(member.name == "stack" and member.source or {}) do
        check_stack(scope, timeline, row, operand)
      end
    end
  end
end

---@param report Report
---@param timeline Timeline
---@param list (Running|TableUse)[]
local function check_scoped(report, timeline, list)
  for _, named in ipairs(list) do
    if named.is_scoped and (not timeline.roles.scope or named == timeline.roles.scope) then
      report:add(
        named.at,
        ('"%s" is scoped, but no other running value is the scope'):format(named.name),
        'add running "NAME" { role = "scope" }'
      )
    end
  end
end

-- False if the engine cannot hold the format. That is a fault only if the spec asks for a timeline.
---@param scope SourceScope
---@param timeline Timeline
---@param is_asked_for boolean
---@return boolean
local function check(scope, timeline, is_asked_for)
  local report, format, reached = scope.spec.report, scope.spec.format, {}
  reach(timeline, format.file, true, reached)
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(unit.scalar and {} or unit.variants) do
      check_rows(scope, timeline, timeline.meanings[variant], reached[unit])
      for _, f in ipairs(variant.fields) do
        if (f.sets or f.wraps) and f.home == "local" then
          report:add(
            f.at,
            ('"%s" is a length or a constant, so it cannot change a running value'):format(f.name)
          )
        elseif f.delta and f.scalar.class == "float" and is_asked_for then
          report:add(
            f.at,
            '"delta" needs an integer',
            "a running value, such as a time, is a whole number"
          )
        end
      end
    end
  end
  check_scoped(report, timeline, timeline.running)
  check_scoped(report, timeline, timeline.tables)
  local excess = timeline.running[MAX_RUNNING + 1] or timeline.tables[MAX_TABLES + 1]
  if excess and is_asked_for then
    report:add(
      excess.at,
      ("a timeline has at most %d running values and %d tables"):format(MAX_RUNNING, MAX_TABLES)
    )
  end
  return not excess
end

return check
