-- Everything that is generated for a format's events: a header, its source, and their tests.
local Code = require("gen.emit.code")
local c = require("gen.kinds.c")
local emit_header = require("gen.kinds.emit_header")
local emit_lower = require("gen.kinds.emit_lower")
local emit_quick = require("gen.kinds.emit_quick")
local emit_tests = require("gen.kinds.emit_tests")
local lift = require("gen.kinds.emit_lift")
local names = require("gen.names")

---@param code Code
---@param kinds Kinds
---@param choice Choice
local function emit_labels(code, kinds, choice)
  local labels = {}
  for i, option in ipairs(choice.options) do
    labels[i] = ("%s, /* %s */"):format(Code.string(option.label), c.option(kinds, choice, option))
  end
  code:paragraph(
    [[
    const char *${type}_label(${type} value) {
      static const char *const labels[] = {
        NULL,
        ${labels}
      };
      return (size_t)value < TML_COUNT(labels) ? labels[value] : NULL;
    }
  ]],
    { type = c.public(kinds, choice.name), labels = table.concat(labels, "\n") }
  )
end

---@param code Code
---@param format Format
---@param kinds Kinds
local function emit_needs(code, format, kinds)
  code:add(("const uint8_t %s[%d] = {"):format(c.public(kinds, "needs"), #kinds.frame.variants))
  for _, record in ipairs(kinds.frame.variants) do
    local rows = kinds.rows_of[record]
    local mask = rows and c.needs(kinds, rows[1]) or ""
    code:add(("%s, /* %s */"):format(mask == "" and 0 or mask, names.constant(format, record.name)))
  end
  code:paragraph("};")
end

-- Statements that return false if `a` and `b` differ in one of these members.
---@param members Member[]
---@return string
local function comparisons(members)
  local lines = {}
  for _, m in ipairs(members) do
    local name = names.member(m.name)
    lines[#lines + 1] = not m.aside
        and ("if (%s)\nreturn false;"):format(c.differ(m, "a->" .. name, "b->" .. name))
      or nil
  end
  return table.concat(lines, "\n")
end

local SAME_DETAIL = [[
  static bool same_${name}_detail(const ${type} *a, const ${type} *b) {
    ${comparisons}
    return true;
  }
]]

local SAME_LIST = [[
  static bool same_${name}_list(${type}_list a, ${type}_list b) {
    for (size_t i = 0; i < a.count && i < b.count; i++) {
      if (!same_${name}_detail(&a.items[i], &b.items[i]))
        return false;
    }
    return a.count == b.count;
  }
]]

---@param code Code
---@param kinds Kinds
local function emit_equal(code, kinds)
  for _, detail in ipairs(kinds.details) do
    code:paragraph(SAME_DETAIL .. (detail.is_listed and "\n" .. SAME_LIST or ""), {
      name = names.snake(detail.name),
      type = c.public(kinds, detail.name),
      comparisons = comparisons(detail.members),
    })
  end
  local holes = { event = c.public(kinds, "event"), comparisons = comparisons(kinds.shared) }
  code:add(
    [[
    bool ${event}_equal(const ${event} *a, const ${event} *b) {
      if (a->kind != b->kind)
        return false;
      ${comparisons}
      switch (a->kind) {
  ]],
    holes
  )
  for _, kind in ipairs(kinds.kinds) do
    if kind.detail then
      code:add("case ${kind}:\nreturn same_${name}_detail(&a->${member}, &b->${member});", {
        kind = c.constant(kinds, kind.name),
        name = names.snake(kind.detail.name),
        member = names.member(kind.detail.name),
      })
    end
  end
  code:paragraph("default:\nreturn true;\n}\n}")
end

---@param format Format
---@return string
local function emit_source(format)
  local kinds = assert(format.kinds)
  local code = Code.file(format, "The kind-to-wire rows, read in both directions.")
  code:paragraph(('#include "%s_events.h"'):format(format.name))
  for _, choice in ipairs({ c.kind_choice(kinds), table.unpack(kinds.choices) }) do
    emit_labels(code, kinds, choice)
  end
  if #kinds.context > 0 then
    emit_needs(code, format, kinds)
  end
  lift.emit(code, format)
  emit_lower(code, format)
  emit_equal(code, kinds)
  return code:text()
end

---@param format Format
---@return OutputFile[]
local function emit_kinds(format)
  return {
    { name = format.name .. "_events.h", text = emit_header(format) },
    { name = format.name .. "_events.c", text = emit_source(format) },
    { name = format.name .. "_events_test.c", text = emit_tests(format) },
    format.kinds.quick and { name = format.name .. "_quick.h", text = emit_quick(format) } or nil,
  }
end

return emit_kinds
