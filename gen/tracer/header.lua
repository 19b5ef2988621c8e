-- Emits the header of a format's tracer and resolving reader.
local Code = require("gen.emit.code")
local calls = require("gen.tracer.calls")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local topics = require("gen.tracer.topics")
local versions = require("gen.tracer.versions")
local words = require("gen.words")

-- The members for fields as callers see them.
---@param self Plan
---@param fields Field[]
---@return string[]
local function members_for(self, fields)
  local lines = {}
  for _, f in ipairs(fields) do
    for i, declaration in
      ipairs((f.delta or f.wraps) and {} or plan.declarations(self, f, names.member(f.name)))
    do
      table.insert(
        lines,
        declaration .. ";" .. (i == 1 and f.doc and " " .. Code.comment(f.doc) or "")
      )
    end
  end
  return lines
end

-- Adds a struct of those. False if it would be empty.
---@param code Code
---@param self Plan
---@param type string
---@param fields Field[]
---@return boolean
local function add_struct(code, self, type, fields)
  local lines = members_for(self, fields)
  if #lines > 0 then
    code:paragraph(
      "typedef struct ${type} {\n${members}\n} ${type};",
      { type = type, members = table.concat(lines, "\n") }
    )
  end
  return #lines > 0
end

---@param self Plan
---@return string
local function total_members(self)
  local lines = {}
  for i, total in ipairs(self.totals) do
    lines[i] = ("uint64_t %s; /* A running value. */\n"):format(names.member(total))
  end
  return table.concat(lines)
end

-- A record's doc, and which of a call's parameters count only at times.
---@param self Plan
---@param variant Variant
---@param call EmitCall
---@return string
local function describe_call(self, variant, call)
  local fields, least = plan.given(self, variant)
  local is_first = call.taken == least
  local notes = {
    is_first and variant.doc or "The same, with one more field.",
    is_first and #variant.terms > 0 and ("Only if %s."):format(words.terms(variant.terms)) or nil,
  }
  for i = is_first and 1 or call.taken, #fields do
    local f, name = fields[i], plan.parameter(fields[i])
    notes[#notes + 1] = i > call.taken and ("`%s` has its default."):format(name)
      or #f.terms > 0 and ("`%s` counts only if %s."):format(name, words.terms(f.terms))
      or nil
  end
  return table.concat(notes, " ")
end

-- The tracer's members that only some formats need. A list's items are gathered here rather than
-- on the stack of each caller.
---@param self Plan
---@return string
local function further_members(self)
  local lists = {}
  for _, traced in ipairs(plan.used_tables(self)) do
    local unit = traced.list and traced.list.unit
    lists[#lists + 1] = unit
        and not unit.scalar
        and ("%s %s_items[%d];\n"):format(
          names.unit_type(self.format, unit),
          names.snake(traced.source.name),
          traced.max_items
        )
      or nil
  end
  return (#self.topics > 0 and "uint32_t topics_off;\n" or "")
    .. (#lists > 0 and "union {\n" .. table.concat(lists) .. "} gathered;\n" or "")
end

---@param code Code
---@param self Plan
local function add_table_numbers(code, self)
  local lines = {}
  for i, source in ipairs(self.format.tables) do
    lines[i] = names.constant(self.format, "tracer_table", source.name)
  end
  if #lines > 0 then
    code:add("/* Indexes into the options' `table_sizes`. */")
    code:paragraph("enum { " .. table.concat(lines, ", ") .. " };")
  end
end

---@param code Code
---@param self Plan
---@param holes table<string, string>
local function add_tracer(code, self, holes)
  holes.further, holes.parameters = further_members(self), plan.open_parameters(self)
  holes.with_options = plan.open_parameters(self, true)
  add_table_numbers(code, self)
  code:paragraph(
    [[
    typedef struct ${tracer} {
      tml_tracer base; /* Says how many records were dropped, and why. */
      /* The rest is private. */
      tml_tracer_annex annex;
      ${params} params;
      ${totals}${further}} ${tracer};

    /* Starts a trace by putting its header in the buffer. After a failure, see `base.fault`. */
    TML_MUST_USE tml_status ${tracer}_open(${parameters});

    /* The same, with hooks, a ring or a size for each table. */
    TML_MUST_USE tml_status ${tracer}_open_with(${with_options});

    /* Hands what is in the buffer to the hook. */
    tml_status ${tracer}_flush(${tracer} *tracer);

    /* Flushes, and frees the tables. Returns the first failure since the tracer was opened. */
    TML_MUST_USE tml_status ${tracer}_close(${tracer} *tracer);
  ]],
    holes
  )
  topics.add_switches(code, self)
  versions.add_setting(code, self)
  code:paragraph([[
    /* Each emit call writes one record, after any table entries that it is the first to use. */
    /* It borrows nothing. A failure is counted, and reported on closing, so it may be ignored. */
  ]])
  for _, variant in ipairs(self.records) do
    for _, call in ipairs(plan.calls(self, variant)) do
      code:add(Code.comment(describe_call(self, variant, call)))
      code:paragraph(("tml_status %s(%s);"):format(call.name, table.concat(call.parameters, ", ")))
    end
  end
end

-- A macro stands in front of an emit call that has a short cut, a topic or a warning.
---@param code Code
---@param self Plan
---@param variant Variant
local function add_macros(code, self, variant)
  local callee, warning =
    calls.add_short_cut(code, self, variant), versions.add_warning(code, self, variant)
  if callee == plan.call(self, variant) then
    if not variant.topic and not warning then
      return
    end
    callee = "(" .. callee .. ")"
  end
  for _, call in ipairs(plan.calls(self, variant)) do
    local takes = not variant.topic and "..." or #call.parameters > 1 and "tracer, ..." or "tracer"
    local body = ("%s(%s%s)"):format(callee, takes:gsub("%.%.%.", "__VA_ARGS__"), call.defaults)
    body = variant.topic and topics.only_if_on(self, variant, body) or body
    if warning or variant.topic then
      body = ("%s(%s)"):format(warning or "tml_emitted", body)
    end
    code:add(("#define %s(%s) %s"):format(call.name, takes, body))
  end
  code:add("")
end

---@param code Code
---@param self Plan
---@param holes table<string, string>
local function add_reader(code, self, holes)
  local arms = {}
  code:add("#if __STDC_HOSTED__")
  for _, variant in ipairs(self.records) do
    local type = holes.resolved .. "_" .. names.snake(variant.name)
    arms[#arms + 1] = add_struct(code, self, type, plan.stored(variant))
        and ("%s %s;\n"):format(type, names.variant_member(variant))
      or nil
  end
  holes.open_parameters = "tml_source *source, uint32_t assumed_version, tml_error *error"
  holes.union = #arms > 0 and "union {\n" .. table.concat(arms) .. "};\n" or ""
  local common = table.concat(members_for(self, plan.common(self)), "\n")
  holes.common = common ~= ""
      and "/* Common fields, which are 0 in a record that lacks them. */\n" .. common .. "\n"
    or ""
  holes.stream = self.format.packet and "uint32_t stream; /* Which tracer wrote it. */\n" or ""
  holes.members = Code.fill(
    self.format.packet and "tml_merger base; /* Says what was lost. */\n"
      or "tml_resolver base;\n/* The rest is private. */\n${params} params;\n${totals}",
    holes
  )
  holes.opening = self.format.packet and "Takes in all the packets of `source`."
    or "Reads the header, and borrows `source`."
  code:add(
    [[
    /* A record with what its emit call was given. Bytes from a table have a NUL after them. */
    typedef struct ${resolved} {
      uint32_t which; /* A ${record}_which. */
      ${stream}${totals}${common}${union}} ${resolved};

    typedef struct ${reader} {
      ${members}} ${reader};

    /* ${opening} A reader that fails to open needs no closing. */
    /* An unknown version is an error, unless `assumed_version` is not 0. */
    TML_MUST_USE tml_status ${reader}_open(${reader} *reader, ${open_parameters});

    /* Gives the next record that defines no table entry, or returns TML_END. A failure sticks. */
    /* What the record points to lasts until the next call. */
    TML_MUST_USE tml_status ${reader}_next(${reader} *reader, ${resolved} *resolved, tml_error *error);

    void ${reader}_close(${reader} *reader);
    #endif
  ]],
    holes
  )
end

---@param self Plan
---@return string
local function emit_header(self)
  local code, holes =
    Code.file(
      self.format,
      "A call to write each record, and a reader that gives back what the calls were given."
    ),
    plan.holes(self)
  holes.guard, holes.totals = names.constant(self.format, "tracer_h"), total_members(self)
  holes.includes = (
    self.format.packet and "tracer/merger tracer/packets tracer/posix" or "resolver"
  ):gsub("(%S+) ?", '#include "runtime/%1.h"\n')
  code:paragraph(
    [[
    #ifndef ${guard}
    #define ${guard}

    #include "${name}.h"

    ${includes}
    TML_BEGIN_PUBLIC
  ]],
    holes
  )
  for _, traced in ipairs(plan.used_tables(self)) do
    if traced.item_fields then
      code:add(
        Code.comment(
          ("%s An entry of %s has up to %d."):format(
            traced.list.unit.doc or "An item.",
            traced.source.name,
            traced.max_items
          )
        )
      )
      add_struct(code, self, traced.item_type, traced.item_fields)
    end
  end
  add_tracer(code, self, holes)
  add_reader(code, self, holes)
  code:add("")
  code:paragraph("/* The rest of this header serves generated code. */")
  for _, variant in ipairs(self.records) do
    add_macros(code, self, variant)
  end
  code:add("\nTML_END_PUBLIC\n#endif")
  return code:text()
end

return emit_header
