-- Compares the fields of one record, or one group, in two specs.
local arrays = require("gen.arrays")
local hints = require("gen.diff.hints")
local scalars = require("gen.scalars")
local terms = require("gen.terms")
local view = require("gen.diff.view")
local words = require("gen.words")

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
    hint or hints.other_form(f, pairing.partner[f])
  )
end

---@param pairing Pairing
---@param f Field
---@param text string
local function note(pairing, f, text)
  pairing.comparison.changes:note(pairing.subject, ('field "%s" %s'):format(f.name, text))
end

-- A field's form in words that are equal when the bytes are, whatever was renamed.
---@param pairing Pairing
---@param f Field
---@return string
local function form_of(pairing, f)
  if f.word and f.offset == 0 and f.scalar.width == f.word.scalar.width then
    return (f.word.scalar.name:gsub("^u", f.scalar.class == "signed" and "i" or "u"))
  end
  return words.type(f, function(named)
    if named.variants then
      return named.scalar and named.name or named.kind
    end
    return tostring(pairing.comparison:identity(named --[[@as Field]]))
  end)
end

---@param pairing Pairing
---@param old Field
---@param new Field
---@return boolean
local function is_present_alike(pairing, old, new)
  return pairing.comparison:same_condition(old.terms, new.terms)
end

---@param pairing Pairing
---@param old Field
---@param new Field
local function pair(pairing, old, new)
  pairing.partner[old], pairing.partner[new] = new, old
  pairing.comparison:pair(old, new)
end

-- Pairs fields by name. One that is gone pairs with a new one of its form, between the same others.
---@param pairing Pairing
---@param olds Field[]
---@param news Field[]
local function pair_up(pairing, olds, news)
  local partner, named, place = pairing.partner, arrays.by_name(news), {}
  for i, f in ipairs(news) do
    place[f] = i
  end
  for _, f in ipairs(olds) do
    if named[f.name] then
      pair(pairing, f, named[f.name])
    end
  end
  local old_names, new_names, after =
    arrays.by_name(pairing.old.fields), arrays.by_name(pairing.new.fields), 0
  for _, f in ipairs(olds) do
    for i = after + 1, #news do
      if partner[f] or new_names[f.name] or partner[news[i]] then
        break
      elseif
        not old_names[news[i].name]
        and form_of(pairing, f) == form_of(pairing, news[i])
        and is_present_alike(pairing, f, news[i])
      then
        pair(pairing, f, news[i])
      end
    end
    after = place[partner[f]] or after
  end
end

-- How a field stands to its record's length.
---@param f Field
---@return string
local function extent_role(f)
  local region = f.variant.region
  if f.region then
    return ("%s in %s"):format(words.part(f), words.unit(f.region))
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
    return f.repeats and "a repeat of another" or "a value of its own"
  end,
  function(f)
    return f.constant and "always " .. words.number(f.constant) or "free to vary"
  end,
  function(f)
    return f.has_records and "a list of the trace's records" or "part of its record"
  end,
}

-- The options that tie a field to something with a name, the space of that name, and their words.
local TIES = {
  { "index", "table", "an id in " },
  { "delta", "running value", "a change in " },
  { "sets", "running value", "the new value of " },
  { "wraps", "running value", "the low bits of " },
}

---@param f Field
---@return string
local function ties_of(f)
  local parts = {}
  for _, tie in ipairs(TIES) do
    parts[#parts + 1] = f[tie[1]] and tie[3] .. f[tie[1]]
  end
  return #parts > 0 and words.list(parts) or "a plain value"
end

-- A field may start to set a running value that is new, since nothing read that before.
---@param pairing Pairing
---@param old Field
---@param new Field
local function compare_ties(pairing, old, new)
  local comparison, text =
    pairing.comparison, ("was %s, and is now %s"):format(ties_of(old), ties_of(new))
  for _, tie in ipairs(TIES) do
    local was, is = old[tie[1]], new[tie[1]]
    if tie[1] == "sets" and is and not was then
      table.insert(comparison.deferred, function()
        (comparison.renames:existed(tie[2], is) and harm or note)(pairing, old, text)
      end)
    elseif not comparison.renames:same(tie[2], was, is) then
      harm(pairing, old, text)
    end
  end
end

-- Whether unsigned bits only grow upward, into bits that old data left at zero.
---@param pairing Pairing
---@param old Field
---@param new Field
---@return boolean
local function grows_into_spare_bits(pairing, old, new)
  if not old.word or not new.word or old.offset ~= new.offset or old.wraps then
    return false
  end
  local gained = (scalars.mask(new.scalar.width) ~ scalars.mask(old.scalar.width)) << old.offset
  for _, other in ipairs(old.word.bits) do
    local is_there = terms.allow(other.terms, pairing.comparison.old_version)
    if is_there and scalars.mask(other.scalar.width) << other.offset & gained ~= 0 then
      return false
    end
  end
  return old.word.scalar == new.word.scalar
    and old.scalar.class == "unsigned"
    and new.scalar.class == "unsigned"
end

---@param scalar Scalar
---@return boolean
local function is_fixed(scalar)
  return scalar.size ~= nil or scalar.is_bits == true
end

---@param pairing Pairing
---@param old Field
---@param new Field
local function compare_form(pairing, old, new)
  if form_of(pairing, old) ~= form_of(pairing, new) then
    local growth = old.scalar
        and new.scalar
        and (old.word or is_fixed(old.scalar) and is_fixed(new.scalar))
        and new.scalar.width - old.scalar.width
      or 0
    local verb = growth > 0 and "is widened" or growth < 0 and "is narrowed" or "changes"
    local text = ("%s from %s to %s"):format(verb, words.type(old), words.type(new))
    if not grows_into_spare_bits(pairing, old, new) then
      return harm(pairing, old, text)
    end
    note(pairing, old, text .. ", into bits that were spare")
  end
  if not is_present_alike(pairing, old, new) then
    local was, is = view.condition(old.terms), view.condition(new.terms)
    harm(
      pairing,
      old,
      ("was present %s, and is now present %s"):format(was, is),
      hints.other_layout(pairing.old)
    )
  end
  if old.unit and not old.unit.scalar then
    pairing.comparison:follow(old.unit, new.unit)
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
  if old.repeats and new.repeats and pairing.comparison:heir(old.repeats) ~= new.repeats then
    local text = 'repeated "%s", and now repeats "%s"'
    harm(pairing, old, text:format(old.repeats.name, new.repeats.name))
  end
  local was, is = (old.escape or {}).value, (new.escape or {}).value
  if was ~= is then
    harm(pairing, old, ("had the escape %s, and now has %s"):format(was or "none", is or "none"))
  end
  compare_ties(pairing, old, new)
  if old.enum and new.enum then
    pairing.comparison:follow(old.enum, new.enum)
  elseif old.enum or new.enum then
    note(
      pairing,
      old,
      new.enum and "takes its names from " .. new.enum.name or "no longer has names"
    )
  end
  for _, option in ipairs({ "holds", "means" }) do
    if old[option] ~= new[option] then
      note(pairing, old, ("now %s: %s"):format(option, new[option] or "nothing declared"))
    end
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
  local subject = pairing.comparison:origin(term.subject)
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
  local is_idle = (f.constant or 0) == 0 and not (f.sets or f.wraps)
  return is_in_old_word and is_idle and "in bits that were spare" or nil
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
          hints.other_place(a, b)
        )
      end
    end
  end
end

---@param pairing Pairing
---@param olds Field[]
local function compare_alignments(pairing, olds)
  local comparison = pairing.comparison
  local was = view.alignments(pairing.old, comparison.old_version)
  local is = view.alignments(pairing.new, comparison.new_version)
  for i = 1, #olds + 1 do
    local old, new = olds[i] or pairing.old, not olds[i] and pairing.new or pairing.partner[olds[i]]
    if new and was[old] ~= is[new] then
      comparison.changes:harm(
        pairing.subject,
        ("%s was aligned to %s, and is now aligned to %s"):format(
          olds[i] and ('field "%s"'):format(old.name) or "its end",
          was[old] or "nothing",
          is[new] or "nothing"
        ),
        "put each `align` in a `when` for its versions"
      )
    end
  end
end

-- Old data is little-endian unless something in it could say otherwise.
---@param pairing Pairing
local function compare_byte_orders(pairing)
  local changes, old, new = pairing.comparison.changes, pairing.old.order, pairing.new.order
  if old and new then
    pairing.comparison:pair(old, new)
  elseif old then
    changes:harm(pairing.subject, "no longer sets the byte order", "keep sets_order = true")
  elseif new then
    changes:note(pairing.subject, "now sets the byte order")
  end
end

-- What old data gives for a field that it lacks, in all records or in some, is part of its meaning.
---@param pairing Pairing
local function compare_defaults(pairing)
  local comparison, named = pairing.comparison, arrays.by_name(pairing.new.fields)
  for _, old in ipairs(pairing.old.fields) do
    local new = comparison:heir(old) or named[old.name]
    local is_lacking = not terms.allow(old.terms, comparison.old_version)
    if new and not terms.allow(new.terms, comparison.new_version) == is_lacking then
      comparison:pair(old, new)
      local may_be_absent = is_lacking or #terms.beyond_version(old.terms) > 0
      if may_be_absent and (old.default or new.default) and old.default ~= new.default then
        local was, is = words.default(old), words.default(new)
        local report = old.default and was ~= is and harm or note
        report(
          pairing,
          old,
          ("read as %s where it is absent, and now reads as %s"):format(was, is),
          "leave the default as it is"
        )
      end
    end
  end
end

---@param variant Variant
---@param version integer
---@return string
local function words_of(variant, version)
  return words.list(view.words(variant, version))
end

---@param comparison Comparison
---@param subject string
---@param old Variant
---@param new Variant
local function compare_fields(comparison, subject, old, new)
  local pairing = { comparison = comparison, subject = subject, old = old, new = new, partner = {} }
  local olds, news =
    view.fields(old, comparison.old_version), view.fields(new, comparison.new_version)
  compare_byte_orders(pairing)
  pair_up(pairing, olds, news)
  for _, f in ipairs(olds) do
    if pairing.partner[f] then
      compare_meaning(pairing, f, pairing.partner[f])
      compare_form(pairing, f, pairing.partner[f])
    else
      harm(pairing, f, "is dropped", hints.dropped(comparison.new, f))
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
        harm(pairing, f, text, hints.added(f))
      end
    end
  end
  compare_order(pairing, olds, news)
  compare_alignments(pairing, olds)
  compare_defaults(pairing)
  local was, is = words_of(old, comparison.old_version), words_of(new, comparison.new_version)
  if was ~= is and has_no_new_bits then
    comparison.changes:harm(
      subject,
      ("its words were {%s}, and are now {%s}"):format(was, is),
      hints.other_layout(old)
    )
  end
end

return compare_fields
