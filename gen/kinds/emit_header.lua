-- Emits the public header of a format's events.
local Code = require("gen.emit.code")
local c = require("gen.kinds.c")
local equation = require("gen.kinds.equation")
local names = require("gen.names")

---@param code Code
---@param line string
---@param ... string|false|nil Sentences.
local function add_commented(code, line, ...)
  local sentences = {}
  for i = 1, select("#", ...) do
    sentences[#sentences + 1] = select(i, ...) or nil
  end
  local comment = #sentences > 0 and Code.comment(table.concat(sentences, " "))
  local fits = comment and not line:find("{$") and #line + #comment < 96
  code:add(not comment and line or fits and line .. " " .. comment or comment .. "\n" .. line)
end

---@param code Code
---@param kinds Kinds
---@param choice Choice
local function emit_choice(code, kinds, choice)
  local type = c.public(kinds, choice.name)
  add_commented(code, ("typedef enum %s {"):format(type), choice.doc)
  for i, option in ipairs(choice.options) do
    local detail = (option --[[@as EventKind]]).detail
    add_commented(
      code,
      c.option(kinds, choice, option) .. (i == 1 and " = 1," or ","),
      option.doc,
      detail and ("See `%s`."):format(names.member(detail.name)),
      not option.doc and option.label ~= option.name and ('"%s"'):format(option.label)
    )
  end
  code:paragraph("} ${type};\nconst char *${type}_label(${type} value);", { type = type })
end

---@param code Code
---@param format Format
---@param members Member[]
local function emit_members(code, format, members)
  for _, m in ipairs(members) do
    local extent = m.type == "attributes" and "[TML_MAX_ATTRIBUTES]" or ""
    add_commented(
      code,
      ("%s %s%s;"):format(c.type(format.kinds, m), names.member(m.name), extent),
      m.doc,
      m.enum and names.constant(format, m.enum.name) .. "_*.",
      m.index and ("An id in the table of %s."):format(m.index)
    )
  end
end

---@param code Code
---@param format Format
---@param detail Detail
local function emit_detail(code, format, detail)
  local holes = { type = c.public(format.kinds, detail.name) }
  add_commented(code, ("typedef struct %s {"):format(holes.type), detail.doc)
  emit_members(code, format, detail.members)
  code:paragraph("} ${type};", holes)
  if detail.is_listed then
    code:paragraph(
      "typedef struct ${type}_list {\nsize_t count;\nconst ${type} *items;\n} ${type}_list;",
      holes
    )
  end
end

---@param code Code
---@param format Format
---@param kinds Kinds
local function emit_event(code, format, kinds)
  local holes, details = c.holes(format), {}
  add_commented(code, ("typedef struct %s {"):format(holes.event), kinds.doc)
  code:add(
    "${kind} kind;\nuint32_t origin; /* The ${record}_which that it was lifted from, or 0. */",
    holes
  )
  emit_members(code, format, kinds.shared)
  for _, detail in ipairs(kinds.details) do
    details[#details + 1] = detail.is_in_event
        and ("%s %s;"):format(c.public(kinds, detail.name), names.member(detail.name))
      or nil
  end
  if #details > 0 then
    code:add("union {\n" .. table.concat(details, "\n") .. "\n};")
  end
  code:paragraph("} ${event};", holes)

  code:add("/* What a record does not say, and only the records before it decide. */")
  code:add("typedef struct ${facts} {", holes)
  emit_members(code, format, kinds.facts)
  code:paragraph((#kinds.facts == 0 and "char none;\n" or "") .. "} ${facts};", holes)
end

-- The most table ids that one row has.
---@param kinds Kinds
---@return integer
local function most_references(kinds)
  local most = 1
  for _, row in ipairs(kinds.rows) do
    local seen, count = {}, 0
    for _, one in ipairs(row.equations) do
      local source = one.source
      if source and source.index and not seen[source] then
        local sort = equation.sort_of(kinds, source)
        seen[source], count = true, count + ((sort == "string" or sort == "stack") and 1 or 0)
      end
    end
    most = math.max(most, count)
  end
  return most
end

-- What hand-written code needs in order to keep up with the spec.
---@param code Code
---@param format Format
---@param kinds Kinds
local function emit_duties(code, format, kinds)
  if #kinds.context > 0 then
    code:add("/* By record: the context that it must have, as a mask of these. */\nenum {")
    for i, m in ipairs(kinds.context) do
      code:add(("%s = %d,"):format(c.constant(kinds, "needs_" .. m.name), 1 << (i - 1)))
    end
    local needs = c.public(kinds, "needs")
    code:paragraph(("};\nextern const uint8_t %s[%d];"):format(needs, #kinds.frame.variants))
  end
  local lines = { ("#define %s(X)"):format(c.constant(kinds, "stateful_records")) }
  for _, record in ipairs({ table.unpack(kinds.frame.variants, 2) }) do
    local row = (kinds.rows_of[record] or {})[1]
    lines[#lines + 1] = not (row and row.stateless)
        and ("X(%s, %s)"):format(names.constant(format, record.name), names.snake(record.name))
      or nil
  end
  code:add(
    Code.comment(
      "X(constant, name) for each record that has no stateless row. Make your table of handlers "
        .. "from this, and a new record will not compile until it has one."
    )
  )
  code:paragraph(table.concat(lines, " \\\n"))
end

local LOWERED = [[
  /* An event as a record. The fields that the writer supplies are 0, and so are table ids. */
  typedef struct ${lowered} {
    ${record} record;
    ${facts} facts; /* What must be so for the record to lift to the same event. */
    size_t reference_count;
    tml_reference references[${references}];
  } ${lowered};
]]

-- Each call's comment, and its declaration.
local CALLS = {
  {
    "Makes an event of a record. Set the time and the context in `e` first; this sets the rest, "
      .. "which borrows from the other arguments. An id that `entries` lacks is a fault.",
    "TML_MUST_USE tml_status ${lift}(const ${record} *r, const ${facts} *facts, "
      .. "const tml_entries *entries, ${event} *e, tml_fault *fault);",
  },
  {
    "Makes a record of an event: of its origin if that fits, and otherwise by the best row that "
      .. "this version has. An event that no record could give back whole is refused.",
    "TML_MUST_USE tml_status ${lower}(const ${event} *e, const ${params} *params, "
      .. "${lowered} *out, tml_fault *fault);",
  },
  {
    "Whether two events say the same. Origins and table ids do not count.",
    "bool ${event}_equal(const ${event} *a, const ${event} *b);",
  },
}

---@param format Format
---@return string
local function emit_header(format)
  local kinds, holes = assert(format.kinds), c.holes(format)
  local code = Code.file(
    format,
    "Events, and their mapping to and from records. Each enum counts from 1, and has a function "
      .. "that gives a value's label, or NULL if it is out of range."
  )
  holes.guard, holes.references =
    names.constant(format, "events_h"), tostring(most_references(kinds))
  code:paragraph(
    [[
    #ifndef ${guard}
    #define ${guard}

    #include "${format}.h"
    #include "runtime/event.h"

    TML_BEGIN_PUBLIC
  ]],
    holes
  )
  for _, choice in ipairs({ c.kind_choice(kinds), table.unpack(kinds.choices) }) do
    emit_choice(code, kinds, choice)
  end
  for _, detail in ipairs(kinds.details) do
    emit_detail(code, format, detail)
  end
  emit_event(code, format, kinds)
  code:paragraph(LOWERED, holes)
  for _, call in ipairs(CALLS) do
    code:paragraph(Code.comment(call[1]) .. "\n" .. call[2], holes)
  end
  emit_duties(code, format, kinds)
  code:add("TML_END_PUBLIC\n#endif")
  return code:text()
end

return emit_header
