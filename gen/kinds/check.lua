-- The checks that need all rows: each record lifts by exactly one, and each event has a best one.
local c = require("gen.kinds.c")
local cases = require("gen.kinds.cases")
local names = require("gen.names")
local terms = require("gen.terms")

---@param row Row
---@return string
local function place_of(row)
  return ("%s (%s:%d)"):format(row.record.name, row.at.file, row.at.line)
end

-- Whether the facts or the wire fields that two rows of one record test tell them apart.
---@param a Row
---@param b Row
---@return boolean
local function are_parted(a, b)
  local values = {}
  for _, list in ipairs({ a.given, a.where, b.given, b.where }) do
    for _, test in ipairs(list) do
      local subject = assert(test.fact or test.field)
      if values[subject] ~= nil and values[subject] ~= test.value then
        return true
      end
      values[subject] = test.value
    end
  end
  return false
end

---@param kinds Kinds
---@param rows Row[] Of one record.
---@param report Report
local function check_record(kinds, rows, report)
  local share, first = 0, rows[1]
  for i, row in ipairs(rows) do
    -- Disjoint rows cover all values of their facts if the fractions that they cover add up to one.
    share = share + (#row.where > 0 and 1 or 0.5 ^ #row.given)
    for j = 1, i - 1 do
      if not are_parted(rows[j], row) then
        report:add(
          row.at,
          "a record could lift by this row or by that of " .. place_of(rows[j]),
          "part the two with `given` or `where`"
        )
      end
    end
    if
      c.needs(kinds, row) ~= c.needs(kinds, first)
      or (row.stateless or false) ~= (first.stateless or false)
    then
      report:add(row.at, "`needs` and `stateless` differ from those of " .. place_of(first))
    end
  end
  if share < 1 then
    report:add(
      first.at,
      ("for some values of the facts in `given`, %s has no row"):format(first.record.name)
    )
  end
end

-- Whether one event could fit both rows.
---@param a Row
---@param b Row
---@param all Case[]
---@return boolean
local function overlap(a, b, all)
  for m, one in pairs(a.bound) do
    local other = b.bound[m]
    if other and one.how == "constant" and other.how == "constant" and one.value ~= other.value then
      return false
    end
  end
  for _, case in ipairs(terms.exclusive(a.record.terms, b.record.terms) and {} or all) do
    if cases.fits(a, case) and cases.fits(b, case) then
      return true
    end
  end
  return false
end

-- The rows that take precedence over a row.
---@param row Row
---@param all Case[]
---@param report Report
---@return table<Row, boolean>
local function betters_of(row, all, report)
  local betters = {}
  for _, name in ipairs(row.yields_to) do
    local is_found = false
    for _, other in ipairs(row.kind.rows) do
      if other ~= row and other.record.name == name and overlap(row, other, all) then
        betters[other], is_found = true, true
      end
    end
    if not is_found then
      report:add(row.at, ('no row of a record "%s" could take the same events'):format(name))
    end
  end
  return betters
end

-- Sorts a kind's rows so that each comes after those that take precedence over it.
---@param kind EventKind
---@param betters table<Row, table<Row, boolean>>
---@param report Report
local function rank(kind, betters, report)
  local ranked, state = {}, {}
  ---@param row Row
  local function place(row)
    if state[row] == "open" then
      report:add(row.at, "this row yields to one that yields to it")
    elseif not state[row] then
      state[row] = "open"
      for _, other in ipairs(kind.rows) do
        if betters[row][other] then
          place(other)
        end
      end
      ranked[#ranked + 1], state[row] = row, "placed"
    end
  end
  for _, row in ipairs(kind.rows) do
    place(row)
  end
  kind.rows = ranked
end

---@param kinds Kinds
---@param kind EventKind
---@param report Report
local function check_kind(kinds, kind, report)
  local all, betters = cases.of_kind(kinds, kind), {}
  if not all then
    return report:add(kind.at, ("its choices pass the limit of %d combinations"):format(cases.MAX))
  elseif kind.has_rows ~= (#kind.rows > 0) then
    return report:add(
      kind.at,
      kind.name .. (kind.has_rows and " has no row" or " has a row, but says rows = false"),
      kind.has_rows and "if only hand-written code makes it, add rows = false" or nil
    )
  end
  for i, row in ipairs(kind.rows) do
    betters[row] = betters_of(row, all, report)
    for _, other in ipairs({ table.unpack(kind.rows, 1, i - 1) }) do
      local is_ranked = row.is_alias or other.is_alias or betters[row][other] or betters[other][row]
      if not is_ranked and overlap(row, other, all) then
        report:add(
          row.at,
          "an event could lower by this row or by that of " .. place_of(other),
          "rank the two with `yields_to`"
        )
      end
    end
  end
  rank(kind, betters, report)
end

-- The C names of the codec, which shares a prefix with events that have the format's name.
---@param format Format
---@return table<string, Place>
local function codec_names(format)
  local taken = { [names.public(format, "params")] = format.at }
  for _, unit in ipairs(format.units) do
    taken[names.public(format, unit.name)] = unit.at
    for _, variant in ipairs(unit.variants) do
      taken[names.public(format, variant.name)] = variant.at
      taken[names.constant(format, variant.name)] = variant.at
    end
  end
  for _, enum in ipairs(format.enums) do
    for _, value in ipairs(enum.names) do
      taken[names.constant(format, enum.name, value)] = enum.at
    end
  end
  return taken
end

---@param format Format
---@param kinds Kinds
---@param report Report
local function check_c_names(format, kinds, report)
  local taken = codec_names(format)
  ---@param name string
  ---@param at Place
  local function claim(name, at)
    local other = taken[name]
    if other then
      report:add(
        at,
        ("this gives the C name %s, as %s:%d does"):format(name, other.file, other.line),
        "rename one of them, or give `events` a name that is not the format's"
      )
    end
    taken[name] = other or at
  end
  for own in ("event event_equal facts lowered lift lower needs"):gmatch("%S+") do
    claim(c.public(kinds, own), kinds.at)
  end
  for _, choice in ipairs({ c.kind_choice(kinds), table.unpack(kinds.choices) }) do
    claim(c.public(kinds, choice.name), choice.at)
    claim(c.public(kinds, choice.name .. "_label"), choice.at)
    for _, option in ipairs(choice.options) do
      claim(c.option(kinds, choice, option), option.at)
    end
  end
  for _, m in ipairs({ { name = "origin", at = kinds.at }, table.unpack(kinds.shared) }) do
    claim("event." .. names.member(m.name), m.at)
  end
  for _, detail in ipairs(kinds.details) do
    claim(c.public(kinds, detail.name), detail.at)
    claim(c.public(kinds, detail.name .. "_list"), detail.at)
    claim("event." .. names.member(detail.name), detail.at)
    if not detail.is_listed and not detail.is_in_event then
      report:add(detail.at, ('nothing uses the detail "%s"'):format(detail.name))
    end
  end
end

---@param format Format
---@param kinds Kinds
---@param report Report
local function check(format, kinds, report)
  for _, rows in pairs(kinds.rows_of) do
    check_record(kinds, rows, report)
  end
  for _, kind in ipairs(kinds.kinds) do
    check_kind(kinds, kind, report)
  end
  check_c_names(format, kinds, report)
end

return check
