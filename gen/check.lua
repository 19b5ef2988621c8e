-- The checks that need the whole IR. Those that one entry decides are made while it is lowered.
local arrays = require("gen.arrays")
local names = require("gen.names")
local scalars = require("gen.scalars")
local sizes = require("gen.sizes")
local steps = require("gen.emit.steps")
local terms = require("gen.terms")

-- The size of the runtime's tml_any.
local MAX_STRUCT = 2048
local MAX_RECORDS = 4000

-- Words that the runtime's own names start with, after "tml_".
local RUNTIME_WORDS = arrays.set_of_words([[
  any arena base bits bytes dictionary event fail field file flush header list map memory parser
  patch put quote read reader reflect resolver show sink source stacks strings tables tally text
  token tool tracer trial write writer
]])

local UNIT_SUFFIXES =
  arrays.of_words("_which _type _list _rest _next _at _decode _decode_many _encode")

-- A record's marks as a mask and a value for each read of the probe.
---@param variant Variant
---@return table<integer, { mask: integer, value: integer }>
local function pattern_of(variant)
  local pattern = {}
  for _, mark in ipairs(variant.marks) do
    local f, bits = mark.field, pattern[mark.source] or { mask = 0, value = 0 }
    bits.mask = bits.mask | scalars.mask(f.escape and 64 or f.scalar.width) << (f.offset or 0)
    bits.value = bits.value | f.constant << (f.offset or 0)
    pattern[mark.source] = bits
  end
  return pattern
end

-- No bytes may match two records. Two with the same marks need conditions that exclude each other.
---@param frame Unit
---@param report Report
local function check_records_differ(frame, report)
  local patterns, by_tag = {}, {}
  for i = 2, steps.last_tagged(frame) do
    local variant = frame.variants[i]
    local tag = variant.tag_mark and variant.tag_mark.field.constant or "none"
    patterns[i] = pattern_of(variant)
    by_tag[tag] = by_tag[tag] or {}
    for _, j in ipairs(by_tag[tag]) do
      local other = frame.variants[j]
      local differ = variant.is_broken or other.is_broken
      for source, a in pairs(patterns[i]) do
        local b = patterns[j][source]
        differ = differ or b and (a.value ~ b.value) & a.mask & b.mask ~= 0
      end
      if not differ and not terms.exclusive(variant.terms, other.terms) then
        report:add(
          variant.at,
          ("%s cannot be told from %s (%s:%d)"):format(
            variant.name,
            other.name,
            other.at.file,
            other.at.line
          ),
          "give it another number, or part the two with `since` and `before`"
        )
        break
      elseif not differ then
        variant.has_rival, other.has_rival = true, true
      end
    end
    table.insert(by_tag[tag], i)
  end
end

---@param f Field
---@param report Report
local function check_field(f, report)
  for _, term in ipairs(f.terms) do
    local subject = term.subject
    if subject.repeats then
      report:add(
        f.at,
        ('"%s" depends on "%s", which only repeats "%s"'):format(
          f.name,
          subject.name,
          subject.repeats.name
        )
      )
    elseif subject.region or (subject.measures and subject.measures.nul) then
      report:add(
        f.at,
        ('"%s" depends on "%s", which is known only after encoding'):format(f.name, subject.name)
      )
    elseif subject.measures == f then
      report:add(f.at, ('"%s" depends on its own length'):format(f.name))
    end
  end
  local mask = f.length and f.length.how == "popcount" and f.length.field
  if mask and (mask.home == "local" or not terms.include(f.terms, mask.terms)) then
    report:add(f.at, "popcount takes a param, or a stored field that is present with the array")
  end
  local sized = f.repeats and f.repeats.region
  if sized and (sized.parts[2] or sized.used == f.repeats or not f.scalar.size or #f.terms > 0) then
    report:add(
      f.at,
      "a region's length is repeated whole, in a number of fixed size that is always present"
    )
  elseif f.either and not (f.region or f.measures or f.variant.is_unknown) then
    report:add(
      f.at,
      '"or_shortest" is for a length',
      ('give len = "%s" to the bytes or the region after it'):format(f.name)
    )
  elseif f.kind == "list" then
    for _, item in ipairs(f.unit.variants) do
      local is_coded = not (item.is_broken or item.is_rejected)
      if is_coded and f.length and f.length.how == "rest" and sizes.is_below_a_byte(item) then
        report:add(
          f.at,
          ('an item of "%s" is less than a byte, so they need a count'):format(f.name)
        )
      elseif is_coded and not sizes.is_never_empty(item) then
        report:add(
          f.at,
          ('an item of "%s" may take no bytes, so nothing would bound their count'):format(f.name)
        )
      end
    end
  elseif
    f.variant.region
    and f.variant.region.trailer == f
    and f.unit
    and not sizes.plain(f.unit)
  then
    report:add(
      f.at,
      "a from_end group holds only fixed-size numbers, whose presence the params decide"
    )
  end
  if f.unit and sizes.takes_all(f.unit) then
    report:add(
      f.at,
      ('"%s" takes all the bytes that it is given, so it cannot nest'):format(f.unit.name)
    )
  end
end

-- The list's decoder tests each item once that is decoded, so it needs a member to test.
---@param group Unit
---@param report Report
local function check_list_end(group, report)
  local term = group.ends_list[1]
  if not term or term.subject.home ~= "variant" or term.subject.variant.unit ~= group then
    report:add(group.at, '"ends_list" tests a number that the group itself stores')
  elseif group.counted or not group.fills_rest then
    report:add(group.at, '"ends_list" is for the items of arrays with count = rest')
  end
end

---@param format Format
---@param report Report
local function check_file(format, report)
  local frame, has_span, outer = assert(format.file), false, nil
  for _, variant in ipairs(frame.variants) do
    has_span, outer = has_span or variant.span ~= nil, outer or variant.outer and variant
    local is_coded = not (variant.is_broken or variant.is_rejected)
    local takes_all = variant.region and #variant.region.parts == 0
    if
      is_coded
      and not takes_all
      and (sizes.takes_all(frame) or not sizes.is_never_empty(variant))
    then
      report:add(
        frame.at,
        "a file's records must each have a known size of one byte or more",
        "or else all must take the rest, so that a file is one record"
      )
    end
  end
  if outer and not has_span then
    report:add(outer.at, outer.name .. " is outer, but no record has a field with spans = true")
  end
end

-- Different names in a spec can give the same name in C.
---@param format Format
---@param report Report
local function check_c_names(format, report)
  local taken = {}
  ---@param name string
  ---@param at Place
  local function claim(name, at)
    if taken[name] then
      report:add(
        at,
        ("this gives the C name %s, as %s:%d does"):format(
          name:match("[^.]*$"),
          taken[name].file,
          taken[name].line
        ),
        "rename one of them"
      )
    end
    taken[name] = taken[name] or at
  end
  -- A header's fields are a unit called "params".
  local params = format.header.unit and "format_extended" or "params"
  for _, own in ipairs({ params, "format", format.timeline and "meaning" }) do
    claim(names.public(format, own), format.at)
  end
  claim(names.constant(format, "h"), format.at)
  for _, enum in ipairs(format.enums) do
    for _, value in ipairs(enum.names) do
      claim(names.constant(format, enum.name, value), enum.at)
    end
  end
  for _, unit in ipairs(format.units) do
    claim(names.public(format, unit.name), unit.at)
    for _, suffix in ipairs(UNIT_SUFFIXES) do
      claim(names.public(format, unit.name) .. suffix, unit.at)
    end
    if unit.kind == "frame" then
      for _, own in ipairs({ "which", "tail", "verbatim" }) do
        claim(unit.name .. "." .. own, unit.at)
      end
      for _, member in ipairs(unit.members) do
        claim(unit.name .. "." .. names.member(member.name), member.at)
      end
      for _, variant in ipairs(unit.variants) do
        claim(names.public(format, variant.name), variant.at)
        claim(names.constant(format, variant.name), variant.at)
        claim(unit.name .. "." .. names.variant_member(variant), variant.at)
        for _, f in ipairs(variant.fields) do
          if f.is_exported and f.constant then
            claim(names.constant(format, variant.name, f.name), variant.at)
          end
        end
      end
    end
  end
  if RUNTIME_WORDS[format.name:match("%a+")] then
    report:add(
      format.at,
      ("the runtime has names that start with tml_%s"):format(format.name:match("%a+")),
      "give the format another name"
    )
  end
end

---@param format Format
---@param report Report
local function check(format, report)
  for _, unit in ipairs(format.units) do
    if #unit.variants > MAX_RECORDS then
      return report:add(
        unit.at,
        ('"%s" has more than the limit of %d records'):format(unit.name, MAX_RECORDS)
      )
    elseif sizes.in_memory(unit) > MAX_STRUCT then
      return report:add(
        unit.at,
        ('the struct of "%s" would pass the limit of %d bytes'):format(unit.name, MAX_STRUCT),
        "move some fields into an array"
      )
    end
    check_records_differ(unit, report)
    if unit.ends_list and not unit.variants[1].is_broken then
      check_list_end(unit, report)
    end
    for _, variant in ipairs(unit.variants) do
      local misfit = not variant.is_broken and sizes.misfit(variant)
      if misfit then
        report:add(
          misfit.at or variant.at,
          ('"%s" can leave %s short of a multiple of %d bytes'):format(
            misfit.name,
            variant.name,
            variant.region.unit
          ),
          "a region's contents must fill whole units: align bytes, and pad numbers with a reserved field"
        )
      end
      for _, f in ipairs(variant.is_broken and {} or variant.fields) do
        check_field(f, report)
      end
    end
  end
  if #format.units == 0 and #report.faults == 0 then
    report:add(
      format.at,
      "the format has no frame and no standalone group, so there is nothing to generate"
    )
  elseif 8 * #format.params > MAX_STRUCT then
    report:add(format.at, ("the params would pass the limit of %d bytes"):format(MAX_STRUCT))
  elseif format.file then
    check_file(format, report)
  end
  check_c_names(format, report)
end

return check
