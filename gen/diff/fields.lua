-- Compares the fields of one record, or one group, in two specs.
local scalars = require("gen.scalars")
local view = require("gen.diff.view")
local words = require("gen.words")

local KEEP_BOTH =
  "keep the old field with before = #, and add the new one, under another name, with since = #"

-- The state of comparing two layouts.
---@class Pairing
---@field comparison Comparison
---@field subject string
---@field old Variant
---@field new Variant
---@field partner table<Field, Field> Both ways.

---@param pairing Pairing
---@param f Field
---@param text string
---@param hint string?
local function harm(pairing, f, text, hint)
  pairing.comparison.changes:harm(
    pairing.subject,
    ('field "%s" %s'):format(f.name, text),
    hint or KEEP_BOTH
  )
end

---@param pairing Pairing
---@param f Field
---@param text string
local function note(pairing, f, text)
  pairing.comparison.changes:note(pairing.subject, ('field "%s" %s'):format(f.name, text))
end

-- A field's form and conditions in words that are equal when the bytes are, whatever was renamed.
---@param pairing Pairing
---@param f Field
---@return string form, string conditions
local function signature(pairing, f)
  ---@param named Field|Unit
  ---@return string
  local function name_of(named)
    if named.variants then
      return named.scalar and named.name or named.kind
    end
    return (named.variant == pairing.old and pairing.partner[named] or named).name
  end
  local conditions = {}
  for i, term in ipairs(view.open_terms(f.terms)) do
    local values = { table.unpack(term.values) }
    table.sort(values)
    conditions[i] = ("%s %s %s"):format(name_of(term.subject), term.test, table.concat(values, ","))
  end
  table.sort(conditions)
  return words.type(f, name_of), table.concat(conditions, " ")
end

-- Pairs fields by name. One that is gone pairs with a new one of its form, in its very place.
---@param pairing Pairing
---@param olds Field[]
---@param news Field[]
local function pair_up(pairing, olds, news)
  local partner, named = pairing.partner, view.by_name(news)
  for _, f in ipairs(olds) do
    if named[f.name] then
      partner[f], partner[named[f.name]] = named[f.name], f
    end
  end
  for i, f in ipairs(#olds == #news and olds or {}) do
    local other = news[i]
    if
      not partner[f]
      and not partner[other]
      and signature(pairing, f) == signature(pairing, other)
    then
      partner[f], partner[other] = other, f
    end
  end
end

-- How a field stands to its record's length.
---@param f Field
---@return string
local function extent_role(f)
  local region = f.variant.region
  if f.region then
    return ("%s a length in units of %d")
      :format(f.region.parts[2] == f and "the high bits of" or "", f.region.unit)
      :match("^ ?(.*)")
  elseif f.variant.span == f then
    return "the size of a batch"
  end
  return region
      and (region.trailer == f and "at the end of the sized fields" or region.holds[f] and "among the sized fields")
    or "outside any length"
end

-- What else decides how a field's bytes are read, each in words.
---@type (fun(f: Field): string)[]
local ASPECTS = {
  extent_role,
  function(f)
    return f.constant and "always " .. words.number(f.constant) or "free to vary"
  end,
  function(f)
    return f.index and "an id in " .. f.index or f.delta and "a delta" or "a plain value"
  end,
}

---@param pairing Pairing
---@param old Field
---@param new Field
local function compare_form(pairing, old, new)
  local old_form, old_conditions = signature(pairing, old)
  local new_form, new_conditions = signature(pairing, new)
  if old_form ~= new_form then
    local growth = old.scalar
        and new.scalar
        and (old.word or old.scalar.size and new.scalar.size)
        and new.scalar.width - old.scalar.width
      or 0
    local verb = growth > 0 and "is widened" or growth < 0 and "is narrowed" or "changes"
    return harm(pairing, old, ("%s from %s to %s"):format(verb, words.type(old), words.type(new)))
  elseif old_conditions ~= new_conditions then
    local was, is = words.terms(view.open_terms(old.terms)), words.terms(view.open_terms(new.terms))
    harm(
      pairing,
      old,
      ("was present %s, and is now present %s"):format(
        was == "" and "always" or "if " .. was,
        is == "" and "always" or "if " .. is
      )
    )
  end
  if old.unit and not old.unit.scalar then
    pairing.comparison.follow(old.unit, new.unit)
  elseif old.scalar and old.max ~= new.max then
    local report = math.ult(scalars.max(new), scalars.max(old)) and harm or note
    report(
      pairing,
      old,
      ("has its limit changed from %s to %s"):format(
        words.number(scalars.max(old)),
        words.number(scalars.max(new))
      )
    )
  end
end

---@param pairing Pairing
---@param old Field
---@param new Field
local function compare_meaning(pairing, old, new)
  if old.name ~= new.name then
    note(
      pairing,
      old,
      ('is renamed "%s" (if it means something else, it needs `since` and `before`)'):format(
        new.name
      )
    )
  end
  for _, aspect in ipairs(ASPECTS) do
    if aspect(old) ~= aspect(new) and not (old.is_tag and new.is_tag) then
      harm(pairing, old, ("was %s, and is now %s"):format(aspect(old), aspect(new)))
    end
  end
  if old.enum and new.enum then
    pairing.comparison.follow(old.enum, new.enum)
  elseif old.enum or new.enum then
    note(
      pairing,
      old,
      new.enum and "takes its names from " .. new.enum.name or "no longer has names"
    )
  end
  if old.holds ~= new.holds then
    note(pairing, old, "now holds: " .. (new.holds or "nothing declared"))
  end
  if old.padded ~= new.padded then
    note(
      pairing,
      old,
      new.padded and ("is now written padded to %d bytes"):format(new.padded)
        or "is no longer written padded"
    )
  end
end

-- Whether a term holds only for enum values that the old spec did not have.
---@param pairing Pairing
---@param term Term
---@return boolean
local function needs_new_value(pairing, term)
  local subject = pairing.partner[term.subject]
    or view.by_name(pairing.comparison.old.params)[term.subject.name]
  if not subject or not subject.enum or (term.test ~= "is" and term.test ~= "has") then
    return false
  end
  for _, known in pairs(subject.enum.values) do
    for _, value in ipairs(term.values) do
      if value == known or term.test == "has" and value & known ~= 0 then
        return false
      end
    end
  end
  return true
end

-- Why old data does not mind a new field, if it does not.
---@param pairing Pairing
---@param f Field
---@return string?
local function excuse(pairing, f)
  for _, term in ipairs(f.terms) do
    if
      term.subject == pairing.new.extensions
      and term.values[1] > (pairing.old.extensions or { max = 0 }).max
    then
      return "in an optional block"
    elseif needs_new_value(pairing, term) then
      return "only if " .. words.terms({ term })
    end
  end
  local is_in_old_word = false
  for _, sibling in ipairs(f.word and f.word.bits or {}) do
    is_in_old_word = is_in_old_word or pairing.partner[sibling] ~= nil
  end
  return is_in_old_word and (f.constant or 0) == 0 and "in bits that were spare" or nil
end

-- What takes room, in order, of the fields that both have. A word counts as its first such field.
---@param pairing Pairing
---@param fields Field[]
---@return table<Field, integer>
local function places(pairing, fields)
  local place, count = {}, 0
  for _, f in ipairs(fields) do
    if pairing.partner[f] then
      count = count + (place[f.word] and 0 or 1)
      place[f.word or f] = place[f.word] or count
      place[f] = place[f.word or f]
    end
  end
  return place
end

---@param pairing Pairing
---@param olds Field[]
---@param news Field[]
local function compare_order(pairing, olds, news)
  local was, is = places(pairing, olds), places(pairing, news)
  ---@param a Field
  ---@param b Field
  ---@return boolean
  local function keeps_order(a, b)
    local old_gap, new_gap = was[a] - was[b], is[pairing.partner[a]] - is[pairing.partner[b]]
    return old_gap * new_gap > 0 or old_gap == new_gap
  end
  for i = 2, #olds do
    for j = i - 1, 1, -1 do
      local a, b = olds[j], olds[i]
      if was[a] and was[b] and not keeps_order(a, b) then
        return pairing.comparison.changes:harm(
          pairing.subject,
          ('fields "%s" and "%s" are swapped'):format(a.name, b.name),
          "give the moved field before = # in its old place, and another name and since = # in the new"
        )
      end
    end
  end
end

---@param comparison Comparison
---@param subject string
---@param old Variant
---@param new Variant
local function compare_fields(comparison, subject, old, new)
  local pairing = { comparison = comparison, subject = subject, old = old, new = new, partner = {} }
  local olds, news =
    view.fields(old, comparison.old_version), view.fields(new, comparison.new_version)
  pair_up(pairing, olds, news)
  for _, f in ipairs(olds) do
    if pairing.partner[f] then
      compare_meaning(pairing, f, pairing.partner[f])
      compare_form(pairing, f, pairing.partner[f])
    else
      harm(pairing, f, "is dropped", "keep it, with before = #")
    end
  end
  local has_no_new_bits = true
  for _, f in ipairs(news) do
    if not pairing.partner[f] then
      local why, text = excuse(pairing, f), "is added, as " .. words.type(f)
      has_no_new_bits = has_no_new_bits and not f.word
      if why then
        note(pairing, f, text .. ", " .. why)
      else
        harm(pairing, f, text, "give it since = #")
      end
    end
  end
  compare_order(pairing, olds, news)
  local was, is =
    words.list(view.words(old, comparison.old_version)),
    words.list(view.words(new, comparison.new_version))
  if was ~= is and has_no_new_bits then
    comparison.changes:harm(
      subject,
      ("its words were {%s}, and are now {%s}"):format(was, is),
      "keep the old record with before = #, and add the new one with since = #"
    )
  end
end

return compare_fields
