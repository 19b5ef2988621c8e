-- Whether a format that asks for a tracer can have one.
local lower = require("gen.tracer.lower")
local names = require("gen.names")
local plan = require("gen.tracer.plan")

-- The runtime's TML_TRACER_MAX_TABLES.
local MAX_TABLES = 8
local MAX_TOPICS = 32

local OWN_MEMBERS = { annex = true, base = true, params = true, gathered = true, topics_off = true }

---@param f Field
---@return boolean
local function has_stored_terms(f)
  for _, term in ipairs(f.terms) do
    if
      term.subject.home == "local"
      or term.subject.index
      or term.subject.delta
      or term.subject.wraps
      or term.subject == f.variant.extensions
    then
      return false
    end
  end
  return true
end

-- Ids are found for a record's own fields, and for the items of a table's list; nowhere deeper.
---@param self Plan
---@param f Field
---@param has_inner_ids boolean?
---@param report Report
local function check_field(self, f, has_inner_ids, report)
  local variant = assert(f.variant)
  local is_own, is_item = variant.unit == self.frame and not variant.defines, false
  for _, traced in pairs(self.tables) do
    is_item = is_item or traced.list ~= nil and traced.list.unit == variant.unit
  end
  local traced = self.tables[f.index]
  if
    traced
    and not (variant.defines and variant.defines.key == f)
    and (f.kind ~= "number" or f.home == "local" or not (is_own or is_item and not traced.list))
  then
    report:add(
      f.at,
      ('a tracer cannot find ids for "%s"'):format(f.name),
      "an id stands in a record, or for a string in a table's array; `use` splices a group into a record"
    )
  elseif
    f.delta
    and (
      not is_own
      or f.home == "local"
      or f.index
      or f.max
      or f.padded
      or f.scalar.width < 64
      or f.scalar.class == "float"
    )
  then
    report:add(
      f.at,
      ('"%s" cannot be a delta'):format(f.name),
      "a delta is a record's own uleb, zigzag or 64-bit integer, with no limit"
    )
  elseif (f.sets or f.wraps) and not is_own and variant.unit ~= self.format.header.unit then
    report:add(
      f.at,
      ('a tracer cannot follow what "%s" does to a running value'):format(f.name),
      "make it a field of a record that has an emit call; `use` splices a group into one"
    )
  elseif traced and lower.running_of(f) then
    report:add(
      f.at,
      ('a tracer gives out ids afresh, so "%s" cannot be a running value'):format(f.name)
    )
  elseif (traced or lower.running_of(f)) and not has_stored_terms(f) then
    report:add(f.at, ('"%s" depends on something that its emit call is not given'):format(f.name))
  elseif is_own and has_inner_ids then
    report:add(
      f.at,
      ('a tracer cannot find the ids within "%s"'):format(f.name),
      "make it an id in a table"
    )
  end
end

---@param self Plan
---@param traced TracedTable
---@param report Report
local function check_table(self, traced, report)
  local source, value = traced.source, traced.source.value
  local is_plain = value
    and (
      value.kind == "bytes"
      or value.kind == "list"
        and value.unit.kind ~= "frame"
        and not value.unit.has_tail
        and not value.unit.public
    )
  for _, f in ipairs(traced.list and plan.stored(traced.list.unit.variants[1]) or {}) do
    is_plain = is_plain and f.kind == "number"
  end
  if not is_plain then
    report:add(
      source.at,
      ('a tracer needs the "value" of "%s" to be bytes, or an array of numbers or of groups of numbers'):format(
        source.name
      )
    )
  elseif source.record.unit ~= self.frame or #plan.stored(source.record) > 2 then
    report:add(
      source.record.at,
      ("a tracer writes %s by itself, so it must be a record of the file, with only a key and a value"):format(
        source.record.name
      )
    )
  end
end

-- The tracer's C names must differ from the codec's, and a call's parameters from each other.
---@param self Plan
---@param report Report
local function check_names(self, report)
  local own = { tracer = true, reader = true, resolved = true }
  for name in pairs(self.tables) do
    own[names.snake(name) .. "_item"] = true
  end
  for _, unit in ipairs(self.format.units) do
    for _, named in ipairs({ unit, table.unpack(unit.variants) }) do
      local name = names.snake(named.name)
      if
        own[name]
        or name:find("^emit_")
        or name:find("^resolved_")
        or name:find("^tracer_")
        or name:find("^reader_")
      then
        report:add(
          named.at,
          ("the tracer keeps the C name %s for itself"):format(names.public(self.format, name)),
          "choose another name"
        )
      end
    end
  end
  local totals = {}
  for _, total in ipairs(self.totals) do
    totals[names.member(total)] = true
    if OWN_MEMBERS[names.member(total)] then
      report:add(self.format.at, ("in a tracer, a running value cannot be called %s"):format(total))
    end
  end
  local is_call = {}
  for _, variant in ipairs(self.records) do
    for _, call in ipairs(plan.calls(self, variant)) do
      if is_call[call.name] then
        report:add(
          variant.at,
          ("two records would have an emit call %s"):format(call.name),
          "rename one"
        )
      end
      is_call[call.name] = true
    end
    local seen = {}
    for _, declaration in ipairs(plan.parameters(self, variant)) do
      local name = declaration:match("[%w_]+$")
      if seen[name] then
        report:add(
          variant.at,
          ('the emit call of %s would have two parameters called "%s"'):format(variant.name, name)
        )
      end
      seen[name] = true
    end
    if totals[names.variant_member(variant)] or totals.which then
      report:add(
        variant.at,
        ("the total of a delta cannot be called %s"):format(
          totals.which and "which" or names.variant_member(variant)
        )
      )
    end
  end
end

-- A tracer follows each running value once in a record, and keeps one copy of it and of each table.
---@param self Plan
---@param variant Variant
---@param report Report
local function check_record(self, variant, report)
  local changed = {}
  for _, f in ipairs(variant.fields) do
    local running = lower.running_of(f)
    if running and changed[running] and (f.sets or changed[running].sets) then
      report:add(
        f.at,
        ('in a tracer, only one field of %s may change "%s"'):format(variant.name, running)
      )
    end
    changed[running or f] = f
  end
  if variant.resets then
    report:add(
      variant.at,
      "a tracer empties its tables by itself, so no record may have resets = true"
    )
  elseif self.format.packet and names.variant_member(variant) == "stream" then
    report:add(
      variant.at,
      "a resolved record has the stream of its packet, so no record can be called Stream"
    )
  end
end

---@param self Plan
---@param report Report
local function check_options(self, report)
  local format, timeline = self.format, self.format.timeline
  local prefix = format.header.prefix
  local is_like_a_mark = prefix == "\255" or prefix:find("^\255S")
  if format.packet and ((prefix:byte() or 0) == 0 or is_like_a_mark) then
    report:add(
      format.at,
      "packets are known by the header's prefix, which cannot be empty, start with a zero byte "
        .. "or look like a ring's mark",
      'add header = { prefix = "MAGIC" }'
    )
  elseif self.hooked_clock and not self.clock then
    report:add(
      format.at,
      "the clock hook has no running value to give",
      'give a field delta = "time"'
    )
  elseif #self.topics > MAX_TOPICS then
    report:add(format.at, ("a tracer has at most %d topics"):format(MAX_TOPICS))
  elseif timeline and timeline.roles.scope then
    report:add(
      timeline.roles.scope.at,
      "a tracer has one copy of each table and running value, so it has no scope"
    )
  end
  for _, variant in ipairs(self.frame.variants) do
    if variant.topic and variant.defines then
      report:add(
        variant.at,
        "a table's entries are written when they are used, so they have no topic"
      )
    end
  end
end

---@param format Format
---@param report Report
local function check(format, report)
  if not format.tracer then
    for _, variant in ipairs(format.file and format.file.variants or {}) do
      if variant.topic then
        report:add(variant.at, "only a tracer has topics", "add tracer = true to the format")
      end
    end
    return
  elseif not format.file then
    return report:add(
      format.at,
      "a tracer writes a file of records",
      'add file = "record", naming the frame'
    )
  elseif #format.tables > MAX_TABLES then
    return report:add(format.at, ("a tracer has at most %d tables"):format(MAX_TABLES))
  end
  local self = plan.of(format)
  for _, traced in ipairs(plan.used_tables(self)) do
    check_table(self, traced, report)
  end
  for _, variant in ipairs(self.records) do
    check_record(self, variant, report)
  end
  check_options(self, report)
  local holds_ids = {}
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(unit.variants) do
      if variant.span and variant ~= format.packet then
        report:add(variant.at, "a tracer does not write batches, so no field may have spans = true")
      end
      for _, f in ipairs((variant.is_unknown or variant == format.packet) and {} or variant.fields) do
        holds_ids[unit] = holds_ids[unit] or self.tables[f.index] ~= nil or holds_ids[f.unit]
        check_field(self, f, holds_ids[f.unit], report)
      end
    end
  end
  check_names(self, report)
end

return check
