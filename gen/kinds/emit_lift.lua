-- Emits `lift`, which reads each equation from its source to its member.
local Code = require("gen.emit.code")
local c = require("gen.kinds.c")
local equation = require("gen.kinds.equation")
local names = require("gen.names")

local lift = {}

-- How a row's statements get what can fail: a choice from a wire enum, and an entry of a table.
---@class Lookups
---@field convert fun(one: Equation): string The name of a function.
---@field entry string C with holes for the `sort`, the `id` and the `field`.

-- Defines a conversion from a wire enum to a choice, unless it is defined. Gives its name.
---@param code Code
---@param format Format
---@param defined table<string, boolean>
---@param one Equation
---@return string
local function conversion(code, format, defined, one)
  local choice, enum, kinds =
    assert(one.member.choice), assert(one.source.enum), assert(format.kinds)
  local name = ("%s_of_%s"):format(names.snake(choice.name), names.snake(enum.name))
  if not defined[name] then
    local lines, seen = {}, {}
    for _, value in ipairs(enum.names) do
      lines[#lines + 1] = not seen[enum.values[value]]
          and ("case %s:\nreturn %s;"):format(
            names.constant(format, enum.name, value),
            c.option(kinds, choice, one.options[value])
          )
        or nil
      seen[enum.values[value]] = true
    end
    code:paragraph(
      [[
      static ${type} ${name}(uint64_t value, const char *field, tml_fault *fault) {
        switch (value) {
        ${cases}
        default:
          tml_refuse(fault, NULL, field, "# is not a known value", value);
          return (${type})0;
        }
      }
    ]],
      { type = c.public(kinds, choice.name), name = name, cases = table.concat(lines, "\n") }
    )
  end
  defined[name] = true
  return name
end

-- By a member's type: its value from a wire field that is no table id.
local FROM_WIRE = {
  bool = "%s != 0",
  i64 = "(int64_t)%s",
  id = "tml_id_of(%s)",
  string = "tml_string_of(%s)",
}

---@param format Format
---@param one Equation
---@param lookups Lookups
---@return string
local function value_of(format, one, lookups)
  local m, source = one.member, one.source
  if one.how == "attributes" then
    local items = {}
    for i, item in ipairs(one.items) do
      items[i] = ("{%s, %s}"):format(Code.string(item.name), value_of(format, item, lookups))
    end
    return "{" .. table.concat(items, ",\n") .. "}"
  elseif not source then
    return c.value(format, one)
  elseif one.how == "ctx" then
    return "e->" .. names.member(source.name)
  end
  local from = one.how == "memo" and "facts->" .. names.member(source.name)
    or "r->" .. names.path(source --[[@as Field]])
  local sort = equation.sort_of(format.kinds, source)
  if source.index and (sort == "string" or sort == "stack") then
    return Code.fill(lookups.entry, { sort = sort, id = from, field = source.name })
  elseif one.how == "memo" then
    return from
  elseif one.how == "nonzero" then
    return ("tml_id_of(%s ? %s : UINT64_MAX)"):format(from, from)
  elseif m.choice then
    return ('%s(%s, "%s", fault)'):format(lookups.convert(one), from, source.name)
  elseif m.type == "value" then
    return (sort == "bytes" and "{.type = TML_VALUE_TEXT, .text = %s}" or "TML_NUMBER_VALUE(%s)"):format(
      from
    )
  end
  return (FROM_WIRE[m.type] or "%s"):format(from)
end

-- Sets a shared member, to its value or to nothing.
---@param kinds Kinds
---@param m Member
---@param value string?
---@return string
local function set_shared(kinds, m, value)
  local target = "e->" .. c.path(m)
  if not value then
    return ("memset(&%s, 0, sizeof %s);"):format(target, target)
  elseif m.type == "attributes" then
    return Code.fill(
      [[
      {
        const tml_attribute attributes[TML_MAX_ATTRIBUTES] = ${value};
        memcpy(${target}, attributes, sizeof attributes);
      }]],
      { target = target, value = value }
    )
  elseif m.type == "value" and not value:find("^facts") then
    return ("%s = (%s)%s;"):format(target, c.type(kinds, m), value)
  end
  return ("%s = %s;"):format(target, value)
end

---@param format Format
---@param row Row
---@param lookups Lookups
---@return string[]
local function row_body(format, row, lookups)
  local kinds, detail, inits, first_use = assert(format.kinds), row.kind.detail, {}, {}
  local lines = { ("e->kind = %s;"):format(c.constant(kinds, row.kind.name)) }
  for _, m in ipairs(kinds.shared) do
    local one = row.bound[m]
    if one or not (m.is_given or m.aside) then
      table.insert(lines, set_shared(kinds, m, one and value_of(format, one, lookups)))
      first_use[one and one.source or false] = one and m
    end
  end
  for _, m in ipairs(detail and detail.members or {}) do
    local one = row.bound[m]
    local twin = one and one.source and first_use[one.source]
    local value = twin and twin.type == m.type and m.type == "calls" and "e->" .. c.path(twin)
      or one and value_of(format, one, lookups)
    inits[#inits + 1] = value and (".%s = %s,"):format(names.member(m.name), value) or nil
  end
  if detail then
    local target = "e->" .. names.member(detail.name)
    lines[#lines + 1] = #inits == 0 and ("memset(&%s, 0, sizeof %s);"):format(target, target)
      or ("%s = (%s){\n%s\n};"):format(
        target,
        c.public(kinds, detail.name),
        table.concat(inits, "\n")
      )
  end
  return lines
end

---@param format Format
---@param row Row
---@return string
local function condition_of(format, row)
  local tests = {}
  for _, test in ipairs(row.given) do
    table.insert(tests, (test.value and "facts->" or "!facts->") .. names.member(test.fact.name))
  end
  for _, test in ipairs(row.where) do
    local value = c.number(format, test.field.enum, test)
    table.insert(tests, ("r->%s == %s"):format(names.path(test.field), value))
  end
  return table.concat(tests, " && ")
end

local NO_ROW = 'tml_refuse(fault, NULL, NULL, "it is no event", 0);'

-- The statements that choose among a record's rows. Rows that test only facts leave no gap.
---@param format Format
---@param rows Row[]
---@param calls table<Row, string>
---@return string
local function choose_row(format, rows, calls)
  local lines, has_gaps = {}, false
  for i, row in ipairs(rows) do
    has_gaps = has_gaps or #row.where > 0
    local test = (has_gaps or i < #rows) and ("if (%s)"):format(condition_of(format, row))
    lines[#lines + 1] = i > 1 and (test and "else " .. test or "else") or test or nil
    table.insert(lines, calls[row] .. ";")
  end
  return table.concat(lines, "\n") .. (has_gaps and "\nelse\n" .. NO_ROW or "")
end

-- The statements that lift a record whose ids are known to be in the tables, if they cannot fail.
---@param format Format
---@param rows Row[] Of one record.
---@return string[]?
function lift.unchecked(format, rows)
  local can_fail = #rows > 1 or #rows[1].where > 0
  local lines = row_body(format, rows[1], {
    entry = "entries->${sort}s[${id}]",
    convert = function()
      can_fail = true
      return ""
    end,
  })
  return not can_fail and lines or nil
end

---@param code Code
---@param format Format
function lift.emit(code, format)
  local kinds, holes, defined, calls, arms = assert(format.kinds), c.holes(format), {}, {}, {}
  local parameters = {
    ("const %s *r"):format(holes.record),
    ("const %s *facts"):format(holes.facts),
    "const tml_entries *entries",
    holes.event .. " *e",
    "tml_fault *fault",
  }
  ---@type Lookups
  local lookups = {
    entry = 'tml_entries_${sort}(entries, ${id}, "${field}", fault)',
    convert = function(one)
      return conversion(code, format, defined, one)
    end,
  }
  for _, row in ipairs(kinds.rows) do
    local head = "void lift_" .. c.row_name(kinds, row)
    calls[row] = c.define(code, head, parameters, row_body(format, row, lookups))
  end
  for _, record in ipairs(kinds.frame.variants) do
    local rows = kinds.rows_of[record]
    arms[#arms + 1] = rows
      and ("case %s:\n%s\nbreak;"):format(
        names.constant(format, record.name),
        choose_row(format, rows, calls)
      )
  end
  holes.parameters, holes.arms, holes.no_row =
    table.concat(parameters, ", "), table.concat(arms, "\n"), NO_ROW
  holes.unused = ""
  for _, name in ipairs({ "facts", "entries" }) do
    local is_used = holes.arms:find("%f[%w_]" .. name .. "%f[^%w_]")
    holes.unused = holes.unused .. (is_used and "" or ("(void)%s;\n"):format(name))
  end
  code:paragraph(
    [[
    tml_status ${lift}(${parameters}) {
      ${unused}fault->status = TML_OK;
      e->origin = r->which;
      switch (r->which) {
      ${arms}
      default:
        ${no_row}
      }
      return TML_LIKELY(fault->status == TML_OK) ? TML_OK : tml_blame(fault, &${record}_type, r);
    }
  ]],
    holes
  )
end

return lift
