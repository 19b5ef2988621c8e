-- Compares two specs, version by version: what would NEW make of bytes that were written for OLD?
local Changes = require("gen.diff.changes")
local Code = require("gen.emit.code")
local Comparison = require("gen.diff.comparison")
local arrays = require("gen.arrays")
local compare_fields = require("gen.diff.fields")
local compare_kinds = require("gen.diff.kinds")
local compare_timelines = require("gen.diff.timeline")
local hints = require("gen.diff.hints")
local terms = require("gen.terms")
local view = require("gen.diff.view")
local words = require("gen.words")

-- A value keeps its meaning under a new name, unless the field has moved to another enum.
---@param comparison Comparison
---@param old Enum
---@param new Enum
local function compare_enums(comparison, old, new)
  local changes, subject = comparison.changes, (old.is_flags and "flags " or "enum ") .. old.name
  local is_same, holder, is_renamed = comparison.renames:same("enum", old.name, new.name), {}, {}
  local hint = "keep each value as it is, and give a new meaning a value that is free"
  for _, name in ipairs(new.names) do
    holder[new.values[name]] = not old.values[name] and name or holder[new.values[name]]
  end
  for _, name in ipairs(old.names) do
    local was, is = old.values[name], new.values[name]
    local number, heir = words.number(was), holder[was]
    if is and is ~= was then
      changes:harm(
        subject,
        ("%s changes from %s to %s"):format(name, number, words.number(is)),
        hint
      )
    elseif not is and heir and is_same then
      is_renamed[heir] = true
      changes:note(subject, ("%s is renamed %s%s"):format(name, heir, hints.IF_RENAMED))
    elseif not is and heir then
      changes:harm(
        subject,
        ("%s was %s, and is now %s of %s"):format(number, name, heir, new.name),
        hint
      )
    elseif not is then
      changes:note(subject, ("%s is removed, so %s shows as a number"):format(name, number))
    end
  end
  for _, name in ipairs(new.names) do
    if not old.values[name] and not is_renamed[name] then
      changes:note(subject, ("%s is added, as %s"):format(name, words.number(new.values[name])))
    end
  end
end

-- The marks that select a record, in words that do not depend on the tags' names.
---@param variant Variant
---@return string
local function identity(variant)
  local parts = {}
  for i, mark in ipairs(variant.marks) do
    parts[i] = ("%d:%d=%d"):format(mark.source, mark.field.offset or 0, mark.field.constant)
  end
  table.sort(parts)
  return table.concat(parts, " ")
end

---@param comparison Comparison
---@param old Variant
---@param new Variant
---@return boolean
local function is_selected_alike(comparison, old, new)
  return identity(old) == identity(new) and comparison:same_condition(old.terms, new.terms)
end

-- What a record does beyond its fields, each in words: without the option, and with it.
local ROLES = {
  { "outer", "now stands inside a batch", "now stands between batches" },
  {
    "resets",
    "no longer resets tables and running values",
    "now resets tables and running values",
  },
  { "continues", "no longer continues the record before it", "now continues the record before it" },
  { "is_filler", "is no longer a filler", "is now a filler" },
}

---@param variant Variant
---@return string
local function known_by(variant)
  local open = terms.beyond_version(variant.terms)
  return (#variant.marks > 0 and words.marks(variant) or "no number")
    .. (#open > 0 and " if " .. words.terms(open) or "")
end

---@param comparison Comparison
---@param old Variant
---@param new Variant
local function compare_records(comparison, old, new)
  local changes = comparison.changes
  comparison:pair(old, new)
  if old.name ~= new.name then
    changes:note(old.name, "is renamed " .. new.name .. hints.IF_RENAMED)
  elseif not is_selected_alike(comparison, old, new) then
    local text = ("changes from %s to %s"):format(known_by(old), known_by(new))
    changes:harm(old.name, text, hints.other_layout(old))
  end
  for _, role in ipairs(ROLES) do
    if (old[role[1]] or false) ~= (new[role[1]] or false) then
      changes:harm(old.name, role[new[role[1]] and 3 or 2], hints.other_layout(old))
    end
  end
  compare_fields(comparison, old.name, old, new)
end

-- Records pair by name. One that keeps its number under a new name is the same record.
---@param comparison Comparison
---@param old Unit
---@param new Unit
local function compare_frames(comparison, old, new)
  local changes, olds, news =
    comparison.changes,
    view.records(old, comparison.old_version),
    view.records(new, comparison.new_version)
  local old_names, new_names = arrays.by_name(old.variants), arrays.by_name(new.variants)
  local new_named, holders, paired = arrays.by_name(news), {}, {}
  for _, record in ipairs(news) do
    holders[identity(record)] = holders[identity(record)] or {}
    table.insert(holders[identity(record)], record)
  end
  for _, record in ipairs(olds) do
    local heir = nil
    for _, holder in ipairs(holders[identity(record)] or {}) do
      heir = is_selected_alike(comparison, record, holder) and holder or heir
    end
    local is_renamed = heir and not old_names[heir.name] and not new_names[record.name]
    local partner = new_named[record.name] or is_renamed and heir or nil
    if partner then
      paired[partner] = true
      compare_records(comparison, record, partner)
    else
      changes:harm(record.name, "is removed", "keep it, with before = #")
    end
    if heir and heir ~= partner then
      changes:harm(
        record.name,
        ("its %s is reused for %s"):format(known_by(record), heir.name),
        ("give %s a free number; or give it since = #, and keep %s with before = #"):format(
          heir.name,
          record.name
        )
      )
    end
  end
  for _, record in ipairs(news) do
    if not paired[record] then
      changes:note(record.name, "is added, with " .. known_by(record))
    end
  end
  if old.keeps_unknown and new.keeps_unknown then
    compare_fields(comparison, "unknown records", old.variants[1], new.variants[1])
  elseif old.keeps_unknown or new.keeps_unknown then
    local report = old.keeps_unknown and changes.harm or changes.note
    report(
      changes,
      "frame " .. old.name,
      new.keeps_unknown and "now keeps unknown records" or "now rejects unknown records"
    )
  end
end

---@param comparison Comparison
---@param old Unit
---@param new Unit
local function compare_list_ends(comparison, old, new)
  if not comparison:same_condition(old.ends_list or {}, new.ends_list or {}) then
    comparison.changes:harm(
      "group " .. old.name,
      new.ends_list and "now ends its list where " .. words.terms(new.ends_list)
        or "no longer ends its list"
    )
  end
end

---@param comparison Comparison
---@param old Unit|Enum
---@param new Unit|Enum
local function compare_parts(comparison, old, new)
  if old.depth and new.depth and old.depth ~= new.depth then
    local changes = comparison.changes
    local report = new.depth < old.depth and changes.harm or changes.note
    local text = ("has its depth changed from %d to %d"):format(old.depth, new.depth)
    report(changes, old.kind .. " " .. old.name, text)
  end
  if not old.variants then
    compare_enums(comparison, old --[[@as Enum]], new --[[@as Enum]])
  elseif old.kind == "frame" then
    compare_frames(comparison, old --[[@as Unit]], new --[[@as Unit]])
  else
    comparison:pair(old.variants[1], new.variants[1])
    compare_fields(comparison, "group " .. old.name, old.variants[1], new.variants[1])
    compare_list_ends(comparison, old --[[@as Unit]], new --[[@as Unit]])
  end
end

-- A table is known by the record that defines it, so its name may change.
---@param comparison Comparison
local function compare_tables(comparison)
  local tables = arrays.by_name(comparison.new.tables)
  for _, old in ipairs(comparison.old.tables) do
    local new = tables[comparison.renames:heir("table", old.name)]
    local is_same = new
      and comparison:heir(old.record) == new.record
      and comparison:heir(old.key) == new.key
      and (old.value and comparison:heir(old.value)) == new.value
    if new and not is_same and comparison:heir(old.record) then
      comparison.changes:harm(
        "table " .. old.name,
        "is defined by another record, key or value",
        "keep this table, and add another for the records that have since = #"
      )
    end
  end
end

-- Starts from what callers can decode, and goes on to whatever its fields lead to.
---@param changes Changes
---@param old Format
---@param old_version integer
---@param new Format
local function compare_version(changes, old, old_version, new)
  local comparison = Comparison.start(changes, old, old_version, new, compare_parts)
  local new_units, old_params = arrays.by_name(new.units), arrays.by_name(old.params)
  if old.header.unit or new.header.unit then
    local none = { steps = {}, fields = {} }
    local was, is = old.header.unit, new.header.unit
    comparison.followed[was or none] = { [is or none] = true }
    compare_fields(
      comparison,
      "header",
      was and was.variants[1] or none,
      is and is.variants[1] or none
    )
  end
  for _, param in ipairs(new.params) do
    local before = old_params[param.name]
    if before and not before.of_header then
      comparison:pair(before, param)
    end
    if before and before.enum and param.enum then
      comparison:follow(before.enum, param.enum)
    end
  end
  for i = #old.units, 1, -1 do
    local unit = old.units[i]
    local partner = unit == old.file and new.file or new_units[unit.name]
    if unit.public and partner and partner.kind == unit.kind then
      comparison:follow(unit, partner)
    elseif unit.public and not comparison.followed[unit] then
      changes:harm(unit.kind .. " " .. unit.name, "is removed")
    end
  end
  compare_tables(comparison)
  compare_kinds(comparison)
  compare_timelines(comparison)
  comparison:finish()
end

---@param header Header
---@return string
local function describe_header(header)
  local version = header.size > 0
      and (" + a version (%d %s)"):format(
        header.size,
        header.digits == "decimal" and "digits"
          or header.size == 1 and "byte"
          or header.digits .. "-endian bytes"
      )
    or ""
  return Code.string(header.prefix)
    .. version
    .. (header.suffix ~= "" and " + " .. Code.string(header.suffix) or "")
end

-- What no version changes.
---@param changes Changes
---@param old Format
---@param new Format
local function compare_outlines(changes, old, new)
  if old.name ~= new.name then
    changes:note(
      "name",
      ("changes from %s to %s, and all C names with it"):format(old.name, new.name)
    )
  end
  if describe_header(old.header) ~= describe_header(new.header) then
    changes:harm(
      "header",
      ("changes from %s to %s"):format(describe_header(old.header), describe_header(new.header)),
      "leave it as it is: a reader needs it to learn the version"
    )
  end
  if (old.packet ~= nil) ~= (new.packet ~= nil) then
    changes:harm(
      "tracer",
      new.packet and "now writes packets, and a trace without them would be misread"
        or "no longer writes packets, and a trace with them would be misread",
      "that is another format: keep the old spec for old traces, and give the new one another prefix"
    )
  end
  if old.order and not new.order then
    changes:harm("byte order", "is no longer either, so big-endian data would be misread")
  elseif new.order and not old.order then
    changes:note("byte order", "may now be either")
  end
  for _, side in ipairs({ { new, old, "is added" }, { old, new, "is removed" } }) do
    local others = arrays.by_name(side[2].params)
    for _, param in ipairs(side[1].params) do
      if not others[param.name] and not param.of_header then
        changes:note("param " .. param.name, side[3])
      end
    end
  end
end

---@param old Format
---@param new Format
---@return Changes
local function compare_formats(old, new)
  local changes, is_in_new = Changes.new(old, new), {}
  compare_outlines(changes, old, new)
  for _, version in ipairs(new.read_versions) do
    is_in_new[version] = true
  end
  local is_in_old = {}
  for _, version in ipairs(old.read_versions) do
    -- Data from before the format had versions counts as the first one's.
    changes.version = version == 0 and new.read_versions[1] or version
    is_in_old[changes.version] = true
    if is_in_new[changes.version] then
      compare_version(changes, old, version, new)
    else
      changes:harm(
        "this version",
        "is removed, so its files would be refused",
        "keep it in `versions`"
      )
    end
  end
  for i, version in ipairs(new.versions) do
    if not is_in_old[version] then
      local base = new.versions[i - 1] or new.versions[i + 1] or version
      changes.version, changes.is_new = version, true
      changes:note(
        "this version",
        base == version and "is new"
          or ("is new; here is how it differs from version %d"):format(base)
      )
      compare_version(changes, new, base, new)
    end
  end
  return changes
end

return compare_formats
