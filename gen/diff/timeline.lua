-- Compares what two specs make of the same records: running values, the clock, and timeline rows.
local arrays = require("gen.arrays")
local terms = require("gen.terms")
local view = require("gen.diff.view")
local words = require("gen.words")

local SOURCE_HINT = 'say both: first { when(below("version", #)) { OLD }, NEW }'
local ROW_HINT =
  'keep the old row with where = { below("version", #) }, and give a new one atleast("version", #)'

-- The operands that can be present in a version, up to the first that always is.
---@param source Source?
---@param version integer
---@return Source
local function in_version(source, version)
  local operands = {}
  for _, operand in ipairs(source or {}) do
    local f = (operand.from == "field" or operand.from == "header") and operand.leaf.field
    if
      terms.allow(operand.terms, version)
      and not (f and not f.default and not terms.allow(f.terms, version))
    then
      table.insert(operands, operand)
      local may_be_absent = operand.table
        or operand.from == "running"
        or operand.from == "argument"
        or #terms.beyond_version(terms.join(operand.terms, f and f.terms or {})) > 0
      if not may_be_absent then
        break
      end
    end
  end
  return operands
end

---@param source Source
---@return string
local function describe(source)
  local parts = {}
  for i, operand in ipairs(source) do
    parts[i] = words.operand(operand)
    if #terms.beyond_version(operand.terms) > 0 then
      parts[i] = parts[i] .. " " .. view.condition(operand.terms)
    end
  end
  return #parts > 0 and table.concat(parts, ", or else ") or "nothing"
end

-- Two fields of one group differ by the field that holds the group.
---@param comparison Comparison
---@param old Leaf
---@param new Leaf
---@return boolean
local function same_leaf(comparison, old, new)
  local was, is, rest = old.owner, new.owner, new.name .. "."
  for name in old.name:gmatch("[^.]+") do
    local f, heir = arrays.by_name(was.fields)[name], arrays.by_name(is.fields)[rest:match("[^.]*")]
    if not heir or comparison:heir(f) ~= heir then
      return false
    end
    was, is, rest =
      f.unit and f.unit.variants[1], heir.unit and heir.unit.variants[1], rest:match("%.(.*)")
  end
  return rest == ""
end

---@param comparison Comparison
---@param old Operand?
---@param new Operand?
---@return boolean
local function same_operand(comparison, old, new)
  if not old or not new then
    return old == new
  elseif
    old.from ~= new.from
    or old.as ~= new.as
    or not comparison:same_condition(old.terms, new.terms)
  then
    return false
  elseif old.from == "running" then
    return comparison.renames:same("running value", old.running.name, new.running.name)
      and same_operand(comparison, old.of_entry, new.of_entry)
  elseif old.leaf then
    return same_leaf(comparison, old.leaf, assert(new.leaf))
      and same_operand(comparison, old.of_entry, new.of_entry)
  end
  return old.number == new.number and (old.number ~= nil or old.text == new.text)
end

-- Says how two sources differ, if they do.
---@param comparison Comparison
---@param old Source?
---@param new Source?
---@return string?
local function difference(comparison, old, new)
  old, new = in_version(old, comparison.old_version), in_version(new, comparison.new_version)
  for i = 1, math.max(#old, #new) do
    if not same_operand(comparison, old[i], new[i]) then
      return ("was %s, and is now %s"):format(describe(old), describe(new))
    end
  end
  return nil
end

-- An argument may be renamed, and more may come.
---@param comparison Comparison
---@param old Named[]
---@param new Named[]
---@param found string[]
local function add_argument_differences(comparison, old, new, found)
  local old_named, new_named = arrays.by_name(old), arrays.by_name(new)
  for _, arg in ipairs(old) do
    local heir = new_named[arg.name]
    for _, other in ipairs(heir and {} or new) do
      heir = not old_named[other.name]
          and not difference(comparison, arg.source, other.source)
          and other
        or heir
    end
    local text = difference(comparison, arg.source, heir and heir.source)
    found[#found + 1] = text
        and #in_version(arg.source, comparison.old_version) > 0
        and ('the argument "%s" %s'):format(arg.name, text)
      or nil
  end
end

---@param comparison Comparison
---@param old TimelineRow
---@param new TimelineRow
---@return string[]
local function row_differences(comparison, old, new)
  if old.target ~= new.target then
    return { ("gave a %s, and now gives a %s"):format(old.target, new.target) }
  end
  local found, was, is = {}, arrays.by_name(old.members), arrays.by_name(new.members)
  if not comparison:same_condition(old.where, new.where) then
    found[1] = ("applied %s, and now applies %s"):format(
      view.condition(old.where),
      view.condition(new.where)
    )
  end
  for _, members in ipairs({ old.members, new.members }) do
    for _, member in ipairs(members) do
      local name = member.name
      local text = (members == old.members or not was[name])
        and difference(comparison, (was[name] or {}).source, (is[name] or {}).source)
      found[#found + 1] = text and name .. " " .. text or nil
    end
  end
  add_argument_differences(comparison, old.args, new.args, found)
  return found
end

-- The rows that a version has, up to the first that always applies and is final.
---@param timeline Timeline?
---@param variant Variant
---@param version integer
---@return TimelineRow[]
local function rows_in(timeline, variant, version)
  local rows, meaning = {}, timeline and timeline.meanings[variant]
  for _, row in ipairs(meaning and meaning.rows or {}) do
    if terms.allow(row.where, version) then
      table.insert(rows, row)
      if row.is_final and #terms.beyond_version(row.where) == 0 then
        break
      end
    end
  end
  return rows
end

-- For each row, the final rows before it, which may keep it from applying.
---@param rows TimelineRow[]
---@param name_of fun(row: TimelineRow): any
---@return table<TimelineRow, string>
local function precedence(rows, name_of)
  local before, finals = {}, {}
  for _, row in ipairs(rows) do
    table.sort(finals)
    before[row] = table.concat(finals, " ")
    finals[#finals + 1] = row.is_final and tostring(name_of(row)) or nil
  end
  return before
end

-- Equal rows pair first, wherever they stand, and the others in order.
---@param comparison Comparison
---@param old Variant
---@param new Variant
local function compare_rows(comparison, old, new)
  local changes, subject, heirs, origins = comparison.changes, "timeline " .. old.name, {}, {}
  local olds = rows_in(comparison.old.timeline, old, comparison.old_version)
  local news = rows_in(comparison.new.timeline, new, comparison.new_version)
  for _, must_be_equal in ipairs({ true, false }) do
    for _, was in ipairs(olds) do
      for _, is in ipairs(news) do
        if
          not heirs[was]
          and not origins[is]
          and (not must_be_equal or #row_differences(comparison, was, is) == 0)
        then
          heirs[was], origins[is] = is, was
        end
      end
    end
  end
  local old_before = precedence(olds, function(row)
    return heirs[row]
  end)
  local new_before = precedence(news, function(row)
    return row
  end)
  for _, row in ipairs(olds) do
    local found = heirs[row] and row_differences(comparison, row, heirs[row])
      or { ("its %s is removed"):format(row.target) }
    if heirs[row] and old_before[row] ~= new_before[heirs[row]] then
      table.insert(found, ("its %s comes after other final rows"):format(row.target))
    end
    for _, text in ipairs(found) do
      changes:harm(subject, text, ROW_HINT)
    end
  end
  for _, row in ipairs(news) do
    if not origins[row] then
      changes:note(subject, "gains a row for " .. row.target)
    end
  end
end

---@param comparison Comparison
local function compare_clocks(comparison)
  local changes, old, new =
    comparison.changes, comparison.old.timeline.clock, (comparison.new.timeline or {}).clock
  if not old then
    return new and changes:note("clock " .. new.ticks.name, "is added")
  end
  local subject = "clock " .. old.ticks.name
  if not new then
    return changes:harm(subject, "is removed")
  elseif not comparison.renames:same("running value", old.ticks.name, new.ticks.name) then
    changes:harm(
      subject,
      "now counts " .. new.ticks.name,
      "keep it, and let the new fields change " .. old.ticks.name
    )
  end
  for _, member in ipairs({ "rate", "per", "seconds", "offset" }) do
    local text = difference(comparison, old[member], new[member])
    if text then
      changes:harm(subject, member .. " " .. text, SOURCE_HINT)
    end
  end
end

-- The options of running values and tables, by the list that holds those.
local OPTIONS = {
  {
    "running",
    "running value",
    { { "initial", "initial", 0 }, { "is_scoped", "scoped" }, { "role", "role" } },
  },
  { "tables", "table", { { "is_scoped", "scoped" }, { "skips_zero", "skips_zero" } } },
}

---@param comparison Comparison
local function compare_options(comparison)
  for _, sort in ipairs(OPTIONS) do
    local news = arrays.by_name(comparison.new.timeline[sort[1]])
    for _, old in ipairs(comparison.old.timeline[sort[1]]) do
      local new = news[comparison.renames:heir(sort[2], old.name)]
      for _, option in ipairs(new and sort[3] or {}) do
        local was, is =
          old[option[1]] or option[3] or "not given", new[option[1]] or option[3] or "not given"
        if was ~= is then
          comparison.changes:harm(
            sort[2] .. " " .. old.name,
            ("%s was %s, and is now %s"):format(option[2], was, is),
            "keep this one, and add another for the records that have since = #"
          )
        end
      end
    end
  end
end

---@param comparison Comparison
local function compare_timelines(comparison)
  local old = comparison.old
  if not old.timeline then
    return
  end
  for _, unit in ipairs(old.units) do
    for _, variant in ipairs(unit.variants) do
      if comparison:heir(variant) then
        compare_rows(comparison, variant, comparison:heir(variant))
      end
    end
  end
  compare_clocks(comparison)
  if comparison.new.timeline then
    compare_options(comparison)
  end
end

return compare_timelines
