-- Lowers what a format's records mean, once the records themselves are lowered.
local Report = require("gen.report")
local arrays = require("gen.arrays")
local check = require("gen.timeline.check")
local leaves = require("gen.timeline.leaves")
local options = require("gen.timeline.options")
local row = require("gen.timeline.row")
local shape = require("gen.lower.shape")
local source = require("gen.timeline.source")
local targets = require("gen.timeline.targets")

local RUNNING = {
  doc = "line",
  initial = "integer",
  scoped = "boolean",
  shown_as = "line",
  role = { "scope", "stream", "sequence", "dropped" },
}
local CLOCK = { doc = "line", rate = "node", per = "node", seconds = "node", offset = "node" }
local MUST_BE_POSITIVE =
  { rate = "a rate is 1 tick a second or more", per = '"per" is 1 nanosecond or more' }

---@param scope SourceScope
---@param timeline Timeline
local function lower_tables(scope, timeline)
  local defined = arrays.by_name(scope.spec.format.tables)
  for i, declaration in ipairs(scope.spec.listed.table) do
    local given = declaration.body.fields
    timeline.tables[i] = {
      name = declaration.name,
      at = declaration.at,
      number = i,
      source = defined[declaration.name],
      is_scoped = given.scoped and given.scoped.value,
      skips_zero = given.skips_zero and given.skips_zero.value,
    }
    scope.tables[declaration.name] = timeline.tables[i]
  end
end

-- A running value comes to be by the first field that changes it.
---@param scope SourceScope
---@param timeline Timeline
---@param meaning RecordMeaning
local function find_effects(scope, timeline, meaning)
  for _, leaf in ipairs(meaning.leaves) do
    for _, how in ipairs(options.CHANGES) do
      local name = leaf.field[how]
      if name and leaf.field.scalar.class ~= "float" then
        if not scope.running[name] then
          scope.running[name] =
            { name = name, at = leaf.field.at, number = #timeline.running + 1, changed_by = {} }
          table.insert(timeline.running, scope.running[name])
        end
        table.insert(scope.running[name].changed_by, leaf)
        table.insert(meaning.effects, { leaf = leaf, running = scope.running[name], how = how })
      end
    end
  end
end

---@param scope SourceScope
---@param declaration Declaration
---@return Running?
local function running_of(scope, declaration)
  shape.no_more_items(scope.spec.report, declaration.body, 0)
  return scope.running[declaration.name]
    or scope.spec.report:add(
      declaration.at,
      ('no field changes a running value called "%s"'):format(declaration.name),
      Report.suggest(declaration.name, scope.running)
        or ('give a field sets = "%s", or delta, or wraps'):format(declaration.name)
    )
end

---@param scope SourceScope
---@param timeline Timeline
---@param declaration Declaration
local function lower_running(scope, timeline, declaration)
  local report, running = scope.spec.report, running_of(scope, declaration)
  local given = shape.options(report, declaration.body, RUNNING, "a running value")
  if running and timeline.roles[given.role] then
    report:add(
      declaration.at,
      ('"%s" is the %s already'):format(timeline.roles[given.role].name, given.role)
    )
  elseif running then
    running.at, running.doc, running.initial = declaration.at, given.doc, given.initial
    running.is_scoped, running.role, running.shown_as = given.scoped, given.role, given.shown_as
    if given.role then
      timeline.roles[given.role] = running
    end
  end
end

---@param scope SourceScope
---@param declaration Declaration
---@return Clock
local function lower_clock(scope, declaration)
  local report = scope.spec.report
  local given = shape.options(report, declaration.body, CLOCK, "a clock")
  local clock = { at = declaration.at, ticks = running_of(scope, declaration) }
  for _, member in ipairs({ "rate", "per", "seconds", "offset" }) do
    clock[member] = given[member] and row.member(scope, member, given[member])
  end
  if not given.rate then
    report:add(
      clock.at,
      'a clock needs a "rate"',
      "rate = 1000000000 says that its ticks are nanoseconds"
    )
  end
  for member, rule in pairs(MUST_BE_POSITIVE) do
    for _, operand in ipairs(clock[member] or {}) do
      if operand.from == "number" and operand.number <= 0 then
        report:add(given[member].at, rule)
      end
    end
  end
  return clock
end

-- The fields that make up a record's time are not shown beside it.
---@param scope SourceScope
---@param clock Clock?
---@param meaning RecordMeaning
local function find_shown(scope, clock, meaning)
  local of_time, effects = {}, {}
  if clock then
    of_time[clock.ticks or false] = true
    for _, operand in ipairs(clock.seconds or {}) do
      of_time[operand.running or false] = true
    end
  end
  for _, effect in ipairs(meaning.effects) do
    effects[effect.leaf] = effect
  end
  for _, leaf in ipairs(meaning.leaves) do
    local effect, operand = effects[leaf], source.of_leaf(scope, leaf)
    if effect and effect.how ~= "sets" then
      operand.from, operand.running = "running", effect.running
    end
    local is_time, defines = effect and of_time[effect.running], meaning.variant.defines
    -- An entry with no `value` shows as its record's fields, which should not repeat its id.
    local is_key = defines and defines.key == leaf.field and not defines.value
    if leaves.is_telling(leaf.field) and leaf ~= meaning.inner and not is_time and not is_key then
      table.insert(meaning.shown, { name = leaf.field.shown_as or leaf.name, source = { operand } })
    end
  end
end

---@param scope SourceScope
---@param timeline Timeline
---@param meaning RecordMeaning
local function show_running(scope, timeline, meaning)
  local has = {}
  for _, effect in ipairs(meaning.effects) do
    has[effect.running] = true
  end
  for _, named in ipairs(meaning.shown) do
    has[named.name] = true
  end
  for _, running in ipairs(timeline.clock and has[timeline.clock.ticks] and timeline.running or {}) do
    if running.shown_as and not has[running] and not has[running.shown_as] then
      local operand = source.of_running(scope, running)
      table.insert(
        meaning.shown,
        { name = running.shown_as, source = { operand }, beside = running }
      )
    end
  end
end

-- Whether the items of this unit are records of the trace, rather than parts of one.
---@param timeline Timeline
---@param unit Unit
---@param eventful table<string, boolean> The records and groups that have a row for an event.
---@return boolean
local function holds_records(timeline, unit, eventful)
  for _, variant in ipairs(unit.variants) do
    local meaning = timeline.meanings[variant]
    for _, effect in ipairs(meaning.effects) do
      if unit.kind == "frame" or timeline.clock and effect.running == timeline.clock.ticks then
        return true
      end
    end
    if variant.defines or meaning.inner or eventful[variant.name] then
      return true
    end
  end
  return false
end

---@param spec Spec
---@param timeline Timeline
---@param meanings RecordMeaning[] Each after those of its items.
local function find_inner(spec, timeline, meanings)
  local eventful = {}
  for _, declaration in ipairs(spec.listed.timeline) do
    for _, call in ipairs(declaration.body.items) do
      eventful[declaration.name] = eventful[declaration.name]
        or not (targets.named[call.name] or {}).is_item
    end
  end
  for _, meaning in ipairs(meanings) do
    for _, leaf in ipairs(meaning.variant.defines and {} or meaning.leaves) do
      local f, unit = leaf.field, leaves.items(leaf.field)
      local is_inner = unit
        and (f.has_records or f.has_records == nil and holds_records(timeline, unit, eventful))
      if is_inner and meaning.inner and (timeline.clock or f.has_records) then
        spec.report:add(
          f.at,
          ('both "%s" and "%s" hold records of the trace'):format(meaning.inner.name, leaf.name),
          "a record has one such array: give the other records = false"
        )
      end
      meaning.inner = meaning.inner or is_inner and leaf or nil
    end
  end
end

---@param scope SourceScope
---@param timeline Timeline
---@param meanings RecordMeaning[]
local function lower_rows(scope, timeline, meanings)
  local spec, known = scope.spec, {}
  for _, meaning in ipairs(meanings) do
    local variant = meaning.variant
    if variant.unit.kind == "frame" and not variant.is_unknown or not known[variant.name] then
      known[variant.name] = meaning
    end
  end
  for _, declaration in ipairs(spec.listed.timeline) do
    local meaning = known[declaration.name]
    if not meaning then
      spec.report:no_such(declaration.at, "record", declaration.name, spec.records)
    elseif not meaning.variant.is_broken then
      scope.variant, timeline.has_rows = meaning.variant, true
      row.lower(scope, meaning, declaration)
    end
  end
end

---@param spec Spec
---@return Timeline?
local function lower(spec)
  local format, listed, meanings = spec.format, spec.listed, {}
  local declared = listed.clock[1] or listed.timeline[1] or listed.running[1]
  if not format.file then
    return declared
      and spec.report:add(
        declared.at,
        "only a file of records has a timeline",
        'add file = "record" to the format, naming the frame'
      )
  end
  local timeline = { running = {}, tables = {}, roles = {}, meanings = {}, has_rows = false }
  local scope = { spec = spec, running = {}, tables = {}, taken = {} }
  lower_tables(scope, timeline)
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(unit.scalar and {} or unit.variants) do
      local meaning =
        { variant = variant, leaves = leaves.of(variant), effects = {}, shown = {}, rows = {} }
      timeline.meanings[variant], meanings[#meanings + 1] = meaning, meaning
      if not variant.is_rejected then
        find_effects(scope, timeline, meaning)
      end
    end
  end
  for _, declaration in ipairs(listed.running) do
    lower_running(scope, timeline, declaration)
  end
  if listed.clock[2] then
    spec.report:add(listed.clock[2].at, "a format has one clock")
  end
  timeline.clock = listed.clock[1] and lower_clock(scope, listed.clock[1])
  find_inner(spec, timeline, meanings)
  for _, meaning in ipairs(meanings) do
    find_shown(scope, timeline.clock, meaning)
    show_running(scope, timeline, meaning)
  end
  lower_rows(scope, timeline, meanings)
  return check(scope, timeline, declared ~= nil) and timeline or nil
end

return lower
