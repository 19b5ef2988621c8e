-- Compares the kind rows of two specs: which event does each old record lift to?
local hints = require("gen.diff.hints")
local member = require("gen.kinds.member")
local terms = require("gen.terms")
local words = require("gen.words")

-- The state of comparing two rows.
---@class RowPair
---@field comparison Comparison
---@field old Row
---@field new Row

---@param one Equation
---@return string
local function describe(one)
  if one.items then
    local items = {}
    for i, item in ipairs(one.items) do
      items[i] = ("%s = %s"):format(item.name, describe(item))
    end
    return "{ " .. table.concat(items, ", ") .. " }"
  elseif one.source then
    return ('%s "%s"'):format(one.how, one.source.name)
  end
  return type(one.value) == "table" and one.value.name or tostring(one.value)
end

-- Two fields that this version lacks give the same if their defaults are the same.
---@param comparison Comparison
---@param old Field
---@param new Field
---@return boolean
local function same_field(comparison, old, new)
  if terms.allow(old.terms, comparison.old_version) then
    return comparison:heir(old) == new
  end
  return not terms.allow(new.terms, comparison.new_version)
    and words.default(old) == words.default(new)
end

---@param comparison Comparison
---@param old Equation
---@param new Equation
---@param was Option
---@param is Option?
---@return boolean
local function same_option(comparison, old, new, was, is)
  local choice = assert(old.member.choice)
  local space = ("choice %s:"):format(choice.name)
  comparison.renames:declare(space, choice.options, new.member.choice.options)
  return comparison.renames:same(space, was.name, is and is.name)
end

-- Each value of the old wire enum must still give its option.
---@param comparison Comparison
---@param old Equation
---@param new Equation
---@return boolean
local function same_options(comparison, old, new)
  local options = {}
  for name, value in pairs(new.source.enum.values) do
    options[value] = new.options[name]
  end
  for _, name in ipairs(old.source.enum.names) do
    if
      not same_option(
        comparison,
        old,
        new,
        old.options[name],
        options[old.source.enum.values[name]]
      )
    then
      return false
    end
  end
  return true
end

---@param comparison Comparison
---@param old Equation
---@param new Equation
---@return boolean
local function same_equation(comparison, old, new)
  if old.how ~= new.how or old.member.type ~= new.member.type then
    return false
  elseif old.items then
    for i, item in ipairs(old.items) do
      if not new.items[i] or not same_equation(comparison, item, new.items[i]) then
        return false
      end
    end
    return true
  elseif old.how == "constant" then
    return old.member.choice and same_option(comparison, old, new, old.value, new.value)
      or old.value == new.value
  elseif old.how == "memo" or old.how == "ctx" then
    return comparison.renames:same(
      old.how == "memo" and "fact" or "member",
      old.source.name,
      new.source.name
    )
  end
  return same_field(comparison, old.source --[[@as Field]], new.source --[[@as Field]])
    and (not old.options or same_options(comparison, old, new))
end

-- The new row's equation for a member: the one of its name, or else one that only renames it.
---@param rows RowPair
---@param old Equation
---@return Equation?
local function heir_of(rows, old)
  local comparison, detail, found = rows.comparison, old.member.detail, nil
  local space = detail and ("detail %s:"):format(detail.name) or "member"
  comparison.renames:declare(
    space,
    member.of_kind(assert(comparison.old.kinds), rows.old.kind),
    member.of_kind(assert(comparison.new.kinds), rows.new.kind)
  )
  for _, new in ipairs(rows.new.equations) do
    local is_in_place = (detail ~= nil) == (new.member.detail ~= nil)
    if is_in_place and new.member.name == comparison.renames:heir(space, old.member.name) then
      return comparison.renames:same(space, old.member.name, new.member.name) and new or nil
    end
  end
  for _, new in ipairs(rows.new.equations) do
    local is_alike = not found and same_equation(comparison, old, new)
    found = is_alike and comparison.renames:same(space, old.member.name, new.member.name) and new
      or found
  end
  return found
end

-- Why two equations that read alike are not the same.
---@param comparison Comparison
---@param old Equation
---@param new Equation?
---@return string
local function fate_of(comparison, old, new)
  local was, is = old.source, new and new.source
  if not (was and was.terms and is) then
    return "now says something else"
  end
  local was_there = terms.allow(was.terms, comparison.old_version)
  return was_there == terms.allow(is.terms, comparison.new_version) and "now says something else"
    or was_there and "is now absent"
    or "was absent"
end

---@param rows RowPair
local function compare_rows(rows)
  local comparison, old, new = rows.comparison, rows.old, rows.new
  local changes, subject, hint =
    comparison.changes, "map " .. old.record.name, hints.other_layout(old.record)
  if not comparison.renames:same("kind", old.kind.name, new.kind.name) then
    return changes:harm(
      subject,
      ("gave a %s, and now gives a %s"):format(old.kind.name, new.kind.name),
      hint
    )
  end
  local paired = {}
  for _, one in ipairs(old.equations) do
    local heir = heir_of(rows, one)
    paired[heir or one] = true
    if not heir or not same_equation(comparison, one, heir) then
      local was, is = describe(one), heir and describe(heir) or "nothing"
      local text = was == is
          and ("%s is %s, which %s"):format(one.member.name, was, fate_of(comparison, one, heir))
        or ("%s was %s, and is now %s"):format(one.member.name, was, is)
      changes:harm(subject, text, hint)
    end
  end
  for _, one in ipairs(new.equations) do
    local report = one.member.is_given and changes.harm or changes.note
    if not paired[one] then
      report(changes, subject, ("%s is now %s"):format(one.member.name, describe(one)), hint)
    end
  end
  for _, m in ipairs(new.needs) do
    local was_needed = false
    for _, before in ipairs(old.needs) do
      was_needed = was_needed or comparison.renames:same("member", before.name, m.name)
    end
    if not was_needed then
      changes:harm(subject, "now needs a " .. m.name, hint)
    end
  end
end

-- Whether the same facts and wire values choose both rows.
---@param comparison Comparison
---@param old Row
---@param new Row
---@return boolean
local function is_chosen_alike(comparison, old, new)
  for _, sort in ipairs({ "given", "where" }) do
    local matched = 0
    for _, was in ipairs(old[sort]) do
      for _, is in ipairs(new[sort]) do
        local is_same = was.value == is.value
          and (
            was.fact and comparison.renames:same("fact", was.fact.name, is.fact.name)
            or was.field and same_field(comparison, was.field, is.field)
          )
        matched = matched + (is_same and 1 or 0)
      end
    end
    if matched ~= #old[sort] or matched ~= #new[sort] then
      return false
    end
  end
  return true
end

---@param comparison Comparison
local function compare_kinds(comparison)
  local changes, olds, news, paired =
    comparison.changes, comparison.old.kinds, comparison.new.kinds, {}
  for _, old in ipairs(olds and olds.rows or {}) do
    local record, heir = comparison:heir(old.record), nil
    for _, new in ipairs(news and news.rows_of[record] or {}) do
      heir = heir or is_chosen_alike(comparison, old, new) and new or nil
    end
    if heir then
      paired[heir] = true
      compare_rows({ comparison = comparison, old = old, new = heir })
    elseif record then
      local text = ("its row for a %s is removed, or takes other records"):format(old.kind.name)
      changes:harm("map " .. old.record.name, text, hints.other_layout(old.record))
    end
  end
  for _, new in ipairs(news and news.rows or {}) do
    if not paired[new] and comparison:origin(new.record) then
      changes:note("map " .. new.record.name, "is added, and gives a " .. new.kind.name)
    end
  end
end

return compare_kinds
