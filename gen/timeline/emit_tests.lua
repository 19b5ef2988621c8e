-- Emits the tests of rows and effects: what the spec says, by name, for runtime/testing/rows.h.
local Code = require("gen.emit.code")
local names = require("gen.names")
local targets = require("gen.timeline.targets")

---@param text string?
---@return string
local function string_or_null(text)
  return text and Code.string(text) or "NULL"
end

---@param lines string[]
---@param named Named
---@param is_argument boolean
local function add_sources(lines, named, is_argument)
  for _, operand in ipairs(named.source) do
    local entries = operand.table and operand.table.source
    local part = operand.of_entry and (operand.of_entry.leaf or { name = "" })
      or entries and entries.value
    table.insert(
      lines,
      ("{%s, %s, TML_FROM_%s, %s, %s, %s, %s}"):format(
        Code.string(is_argument and named.name or targets.c_member(named.name)),
        is_argument,
        operand.from:upper(),
        string_or_null(
          operand.running and operand.running.name
            or operand.leaf and operand.leaf.name
            or operand.text
        ),
        Code.number(operand.number or 0),
        string_or_null(operand.table and operand.table.name),
        string_or_null(part and part.name)
      )
    )
  end
end

---@param code Code
---@param meaning RecordMeaning
---@param sample string
---@return string
local function stated_record(code, meaning, sample)
  local id, rows, effects = names.snake(meaning.variant.name), {}, {}
  for i, row in ipairs(meaning.rows) do
    local lines, name = {}, ("sources_%d_of_%s"):format(i, id)
    for list, named_ones in ipairs({ row.members, row.args }) do
      for _, named in ipairs(named_ones) do
        add_sources(lines, named, list == 2)
      end
    end
    table.insert(lines, "{NULL, false, TML_FROM_FIELD, NULL, 0, NULL, NULL}")
    code:array("tml_stated_source", name, lines)
    rows[i] = ("{%s, %s}"):format(targets.c_kind(row.target), name)
  end
  for i, effect in ipairs(meaning.effects) do
    effects[i] = ('{"%s", %s, "%s"}'):format(
      effect.leaf.name,
      targets.C_CHANGES[effect.how],
      effect.running.name
    )
  end
  return ("{%s, %s, %s}"):format(
    sample,
    code:array("tml_stated_row", "stated_rows_of_" .. id, rows),
    code:array("tml_stated_effect", "stated_effects_of_" .. id, effects)
  )
end

-- Returns the statement that adds the tests to `suite`, or nothing if there are none.
---@param code Code
---@param format Format
---@param sample_of fun(variant: Variant): string? A pointer to its tml_sample, which it may define.
---@return string
local function emit_row_tests(code, format, sample_of)
  local timeline, records = format.timeline, {}
  if not timeline or not (timeline.has_rows or timeline.clock) then
    return ""
  end
  code:paragraph('#include "runtime/testing/rows.h"')
  for _, unit in ipairs(format.units) do
    for _, variant in ipairs(unit ~= format.header.unit and not unit.scalar and unit.variants or {}) do
      local meaning = timeline.meanings[variant]
      local sample = (meaning.rows[1] or meaning.effects[1] or variant.defines)
        and sample_of(variant)
      records[#records + 1] = sample and stated_record(code, meaning, sample) or nil
    end
  end
  if #records == 0 then
    return ""
  end
  code:array("tml_stated_record", "stated_records", records)
  local meaning = names.public(format, "meaning")
  return ("\ntml_add_row_tests(suite, &%s, stated_records, %d);"):format(meaning, #records)
end

return emit_row_tests
