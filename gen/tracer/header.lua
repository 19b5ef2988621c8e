-- Emits the header of a format's tracer and resolving reader.
local Code = require("gen.emit.code")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local words = require("gen.words")

-- Adds a struct of fields as callers see them. False if it would be empty.
---@param code Code
---@param self Plan
---@param type string
---@param fields Field[]
---@return boolean
local function add_struct(code, self, type, fields)
  local lines = {}
  for _, f in ipairs(fields) do
    for i, declaration in ipairs(f.delta and {} or plan.declarations(self, f, names.member(f.name))) do
      table.insert(
        lines,
        declaration .. ";" .. (i == 1 and f.doc and " " .. Code.comment(f.doc) or "")
      )
    end
  end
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
    lines[i] = ("uint64_t %s; /* The sum of the deltas so far. */\n"):format(names.member(total))
  end
  return table.concat(lines)
end

-- A record's doc, and which of its parameters count only at times.
---@param variant Variant
---@return string
local function describe_call(variant)
  local notes = {
    variant.doc,
    #variant.terms > 0 and ("Only if %s."):format(words.terms(variant.terms)) or nil,
  }
  for _, f in ipairs(plan.stored(variant)) do
    notes[#notes + 1] = #f.terms > 0
        and ("`%s` counts only if %s."):format(plan.parameter(f), words.terms(f.terms))
      or nil
  end
  return table.concat(notes, " ")
end

---@param code Code
---@param self Plan
---@param holes table<string, string>
local function add_tracer(code, self, holes)
  code:paragraph(
    [[
    typedef struct ${tracer} {
      tml_tracer base; /* Says how many records were dropped, and why. */
      /* The rest is private. */
      ${params} params;
      ${totals}} ${tracer};

    /* Starts a trace by putting its header in the buffer. After a failure, see `base.fault`. */
    TML_MUST_USE tml_status ${tracer}_open(${tracer} *tracer, const tml_tracer_setup *setup);

    /* Hands what is in the buffer to the hook. */
    tml_status ${tracer}_flush(${tracer} *tracer);

    /* Flushes, and frees the tables. Returns the first failure since the tracer was opened. */
    TML_MUST_USE tml_status ${tracer}_close(${tracer} *tracer);

    /* Each emit call writes one record, after any table entries that it is the first to use. */
    /* It borrows nothing. A failure is counted, and reported on closing, so it may be ignored. */
  ]],
    holes
  )
  for _, variant in ipairs(self.records) do
    code:add(Code.comment(describe_call(variant)))
    code:paragraph(
      ("tml_status %s(%s);"):format(
        names.public(self.format, "emit_" .. names.snake(variant.name)),
        table.concat(plan.parameters(self, variant), ", ")
      )
    )
  end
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
  code:add(
    [[
    /* A record with what its emit call was given. Bytes from a table have a NUL after them. */
    typedef struct ${resolved} {
      uint32_t which; /* A ${record}_which. */
      ${totals}${union}} ${resolved};

    typedef struct ${reader} {
      tml_resolver base;
      /* The rest is private. */
      ${params} params;
      ${totals}} ${reader};

    /* Reads the header, and borrows `source`. A reader that fails to open needs no closing. */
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
  code:paragraph(
    [[
    #ifndef ${guard}
    #define ${guard}

    #include "${name}.h"

    #include "runtime/resolver.h"
    #include "runtime/tracer.h"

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
  code:add("\nTML_END_PUBLIC\n#endif")
  return code:text()
end

return emit_header
