-- Compares two specs, version by version: what would NEW make of bytes that were written for OLD?
local Changes = require("gen.diff.changes")
local Code = require("gen.emit.code")
local compare_fields = require("gen.diff.fields")
local view = require("gen.diff.view")
local words = require("gen.words")

-- The state of comparing one version of each spec.
---@class Comparison
---@field changes Changes
---@field old Format
---@field old_version integer
---@field new_version integer
---@field follow fun(old: Unit|Enum, new: Unit|Enum) Compares two that a field leads to, once.

local KEEP_BOTH =
  "keep the old record with before = #, and add the new one, under another name, with since = #"

---@param changes Changes
---@param old Enum
---@param new Enum
local function compare_enums(changes, old, new)
  local subject, newcomers = (old.is_flags and "flags " or "enum ") .. old.name, {}
  local hint =
    "keep this enum, and its field with before = #; add another of each, the field with since = #"
  for _, name in ipairs(new.names) do
    if not old.values[name] then
      newcomers[new.values[name]] = name
      changes:note(subject, ("%s is added, as %s"):format(name, words.number(new.values[name])))
    end
  end
  for _, name in ipairs(old.names) do
    local was, is = old.values[name], new.values[name]
    if is and is ~= was then
      changes:harm(
        subject,
        ("%s changes from %s to %s"):format(name, words.number(was), words.number(is)),
        hint
      )
    elseif not is and newcomers[was] then
      changes:harm(
        subject,
        ("%s was %s, and is reused for %s"):format(words.number(was), name, newcomers[was]),
        hint
      )
    elseif not is then
      changes:note(
        subject,
        ("%s is removed, so %s shows as a number"):format(name, words.number(was))
      )
    end
  end
end

-- What selects a record, in words that do not depend on the tags' names.
---@param variant Variant
---@return string
local function identity(variant)
  local parts = {}
  for i, mark in ipairs(variant.marks) do
    parts[i] = ("%d:%d=%d"):format(mark.source, mark.field.offset or 0, mark.field.constant)
  end
  table.sort(parts)
  return table.concat(parts, " ") .. words.terms(view.open_terms(variant.terms))
end

---@param variant Variant
---@return string
local function known_by(variant)
  local open = view.open_terms(variant.terms)
  return (#variant.marks > 0 and words.marks(variant) or "no number")
    .. (#open > 0 and " if " .. words.terms(open) or "")
end

---@param comparison Comparison
---@param old Variant
---@param new Variant
local function compare_records(comparison, old, new)
  local changes = comparison.changes
  if old.name ~= new.name then
    changes:note(old.name, "is renamed " .. new.name)
  elseif identity(old) ~= identity(new) then
    changes:harm(
      old.name,
      ("changes from %s to %s"):format(known_by(old), known_by(new)),
      KEEP_BOTH
    )
  end
  if (old.outer or false) ~= (new.outer or false) then
    changes:harm(
      old.name,
      new.outer and "now stands between batches" or "now stands inside a batch",
      KEEP_BOTH
    )
  end
  compare_fields(comparison, old.name, old, new)
end

-- Records pair by name. One that keeps its number and its doc under a new name is the same record.
---@param comparison Comparison
---@param old Unit
---@param new Unit
local function compare_frames(comparison, old, new)
  local changes, olds, news =
    comparison.changes,
    view.records(old, comparison.old_version),
    view.records(new, comparison.new_version)
  local old_named, new_named, holder, paired = view.by_name(olds), view.by_name(news), {}, {}
  for _, record in ipairs(news) do
    holder[identity(record)] = record
  end
  for _, record in ipairs(olds) do
    local heir, partner = holder[identity(record)], new_named[record.name]
    partner = partner
      or heir and not old_named[heir.name] and heir.doc == record.doc and heir
      or nil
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

-- Starts from what callers can decode, and goes on to whatever its fields lead to.
---@param changes Changes
---@param old Format
---@param old_version integer
---@param new Format
local function compare_version(changes, old, old_version, new)
  local comparison =
    { changes = changes, old = old, old_version = old_version, new_version = changes.version }
  local done, new_units, old_params = {}, view.by_name(new.units), view.by_name(old.params)
  function comparison.follow(was, is)
    done[was] = done[was] or {}
    if done[was][is] then
      return
    end
    done[was][is] = true
    if not was.variants then
      compare_enums(changes, was --[[@as Enum]], is --[[@as Enum]])
    elseif was.kind == "frame" then
      compare_frames(comparison, was --[[@as Unit]], is --[[@as Unit]])
    else
      compare_fields(comparison, "group " .. was.name, was.variants[1], is.variants[1])
    end
  end
  for _, param in ipairs(new.params) do
    local before = old_params[param.name]
    if before and before.enum and param.enum then
      comparison.follow(before.enum, param.enum)
    end
  end
  for i = #old.units, 1, -1 do
    local unit = old.units[i]
    local partner = unit == old.file and new.file or new_units[unit.name]
    if unit.public and partner and partner.kind == unit.kind then
      comparison.follow(unit, partner)
    elseif unit.public and not done[unit] then
      changes:harm(unit.kind .. " " .. unit.name, "is removed")
    end
  end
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

-- The place of a table's key and value among its record's fields, which a renaming leaves alone.
---@param entry Table
---@return string
local function table_shape(entry)
  local place = {}
  for i, f in ipairs(entry.record.members) do
    place[f] = i
  end
  return ("%s %d %d"):format(identity(entry.record), place[entry.key], place[entry.value] or 0)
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
  local new_tables = view.by_name(new.tables)
  for _, entry in ipairs(old.tables) do
    local other = new_tables[entry.name]
    local is_same = other
      and (
        table_shape(entry) == table_shape(other)
        or entry.record.name == other.record.name
          and entry.key.name == other.key.name
          and (entry.value or {}).name == (other.value or {}).name
      )
    if other and not is_same then
      changes:harm("table " .. entry.name, "is defined by another record, key or value")
    end
  end
  for _, side in ipairs({ { new, old, "is added" }, { old, new, "is removed" } }) do
    for _, part in ipairs({ "param", "table" }) do
      local others = view.by_name(side[2][part .. "s"])
      for _, item in ipairs(side[1][part .. "s"]) do
        if not others[item.name] then
          changes:note(part .. " " .. item.name, side[3])
        end
      end
    end
  end
end

---@param format Format
---@return integer[]
local function versions_of(format)
  return #format.versions > 0 and format.versions or { 0 }
end

---@param old Format
---@param new Format
---@return Changes
local function compare_formats(old, new)
  local changes, is_in_new = Changes.new(old, new), {}
  compare_outlines(changes, old, new)
  for _, version in ipairs(versions_of(new)) do
    is_in_new[version] = true
  end
  local is_in_old = {}
  for _, version in ipairs(versions_of(old)) do
    -- Data from before the format had versions counts as the first one's.
    changes.version = version == 0 and versions_of(new)[1] or version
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
