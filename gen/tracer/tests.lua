-- Describes a format's emit calls to runtime/testing/emit_calls.h, which runs them into the reader.
local Code = require("gen.emit.code")
local lower = require("gen.tracer.lower")
local names = require("gen.names")
local plan = require("gen.tracer.plan")

---@param type string
---@param member string
---@return string
local function slot(type, member)
  return ("TML_SLOT(%s, %s)"):format(type, member)
end

-- Whether the tests can compare a common field's two copies as plain bytes.
---@param self Plan
---@param f Field
---@return boolean
local function is_comparable_common(self, f)
  return f.home == "frame"
    and f.kind ~= "group"
    and f.kind ~= "list"
    and plan.common(self)[f.name] ~= nil
end

-- Defines the tml_argument of each field, and gives their tml_arguments.
---@param code Code
---@param self Plan
---@param name string
---@param fields Field[]
---@param seen { type: string, owner: string }? The struct that callers see them in.
---@return string
local function add_arguments(code, self, name, fields, seen)
  local rows, resolved = {}, names.public(self.format, "resolved")
  for i, f in ipairs(fields) do
    local stored = f.variant.unit == self.format.header.unit and names.public(self.format, "params")
      or names.unit_type(self.format, f.variant.unit)
    local traced, running = self.tables[f.index], lower.running_of(f)
    local parts = { ".stored = " .. slot(stored, names.path(f)) }
    if seen and not (f.delta or f.wraps) then
      table.insert(parts, ".given = " .. slot(seen.type, seen.owner .. names.member(f.name)))
      parts[#parts + 1] = traced
          and traced.list
          and ".count = " .. slot(seen.type, seen.owner .. names.snake(f.name) .. "_count")
        or nil
      parts[#parts + 1] = is_comparable_common(self, f)
          and ".common = " .. slot(resolved, names.member(f.name))
        or nil
      parts[#parts + 1] = traced and ".table = &table_of_" .. traced.source.name
    end
    if running then
      table.insert(parts, ".change = TML_" .. (f.delta and "ADDS" or f.wraps and "WRAPS" or "SETS"))
      table.insert(parts, ".total = " .. slot(resolved, names.member(running)))
      parts[#parts + 1] = f.wraps and ".mask = " .. plan.wrap_mask(f)
    end
    rows[i] = "{" .. table.concat(parts, ", ") .. "}"
  end
  return "{" .. code:array("tml_argument", name, rows) .. "}"
end

---@param code Code
---@param self Plan
---@param samples table<Variant, string>
---@return string
local function add_tables(code, self, samples)
  local rows, record = {}, names.unit_type(self.format, self.frame)
  for i, traced in ipairs(plan.used_tables(self)) do
    local source, seen = traced.source, { type = traced.item_type, owner = "" }
    code:paragraph(
      "static const tml_traced_table table_of_${name} = {\n"
        .. "${sample}, ${key}, ${value}, ${max_id}, ${items}, ${item},\n};",
      {
        name = source.name,
        sample = samples[source.record],
        key = slot(record, names.path(source.key)),
        value = slot(record, names.path(source.value)),
        max_id = Code.number(traced.max_id),
        items = traced.list and ("%d, sizeof(%s)"):format(traced.max_items, traced.item_type)
          or "0, 0",
        item = add_arguments(
          code,
          self,
          "members_of_" .. source.name,
          traced.item_fields or {},
          seen
        ),
      }
    )
    rows[i] = "&table_of_" .. source.name
  end
  return code:array("tml_traced_table *const", "traced_tables", rows)
end

-- What a call is passed from the resolved record `r`.
---@param self Plan
---@param variant Variant
---@param call EmitCall
---@return string
local function passed_to(self, variant, call)
  local list, arm = { "tracer" }, "r->" .. names.variant_member(variant) .. "."
  for i, f in ipairs((plan.given(self, variant))) do
    local traced, total = self.tables[f.index], f.delta or f.wraps
    if i <= call.taken and not plan.is_from_clock(self, f) then
      table.insert(list, total and "r->" .. names.member(total) or arm .. names.member(f.name))
      list[#list + 1] = traced and traced.list and arm .. names.snake(f.name) .. "_count" or nil
    end
  end
  return table.concat(list, ", ")
end

---@param code Code
---@param self Plan
---@param samples table<Variant, string>
---@return string
local function add_calls(code, self, samples)
  local rows, holes = {}, plan.holes(self)
  for _, variant in ipairs(self.records) do
    local seen = { type = holes.resolved, owner = names.variant_member(variant) .. "." }
    local arguments = add_arguments(
      code,
      self,
      "arguments_of_" .. names.snake(variant.name),
      plan.given(self, variant),
      seen
    )
    for _, call in ipairs(plan.calls(self, variant)) do
      holes.call, holes.passed = call.name, passed_to(self, variant, call)
      holes.adapter = "call_" .. call.name:sub(#names.public(self.format, "emit") + 2)
      holes.given = holes.passed == "tracer" and "(void)resolved;"
        or ("const %s *r = resolved;"):format(holes.resolved)
      code:paragraph(
        [[
        static tml_status ${adapter}(void *any_tracer, const void *resolved, bool through_macro) {
          ${tracer} *tracer = any_tracer;
          ${given}
          if (through_macro)
            return ${call}(${passed});
          return (${call})(${passed});
        }
      ]],
        holes
      )
      local topic = variant.topic and names.constant(self.format, "topic", variant.topic) or 0
      table.insert(
        rows,
        ("{%s, %s, %d, %s, %s}"):format(
          samples[variant],
          arguments,
          call.taken,
          topic,
          holes.adapter
        )
      )
    end
  end
  return code:array("tml_emit_call", "emit_calls", rows)
end

local ADAPTERS = "static tml_status tested_open(void *tracer, const tml_tracer_setup *setup, "
  .. [[const tml_tracer_options *options, const void *params) {
    ${header}
    if (options)
      return ${tracer}_open_with(tracer, setup, options${fields});
    return ${tracer}_open(tracer, setup${fields});
  }

  static tml_status tested_flush(void *tracer) {
    return ${tracer}_flush(tracer);
  }

  static tml_status tested_close(void *tracer) {
    return ${tracer}_close(tracer);
  }

  static tml_status tested_open_reader(void *reader, tml_source *source, tml_error *error) {
    return ${reader}_open(reader, source, 0, error);
  }

  static tml_status tested_next(void *reader, void *resolved, tml_error *error) {
    return ${reader}_next(reader, resolved, error);
  }

  static void tested_close_reader(void *reader) {
    ${reader}_close(reader);
  }
]]

local SET_TOPICS = [[
  static void tested_set_topics(void *tracer, uint32_t topics) {
    ${tracer}_set_topics(tracer, topics);
  }
]]

local DESCRIPTION = [[
  static const ${resolved} first_totals = {${first}};
  static const tml_slot resolved_totals[] = {${totals}{0, 0}};
  static const tml_slot resolved_common[] = {${common}{0, 0}};

  static const tml_tested_tracer tested_tracer = {
    &${format}, sizeof(${tracer}), sizeof(${reader}), sizeof(${resolved}),
    &first_totals, resolved_totals, resolved_common, ${clock}, ${stream},
    ${header_sample}, ${header_arguments}, ${calls}, ${tables},
    tested_open, tested_flush, tested_close, ${set_topics}, tested_open_reader, tested_next, tested_close_reader,
  };
]]

---@param self Plan
---@param holes table<string, string>
local function describe_resolved(self, holes)
  holes.first, holes.totals, holes.common = ".which = 0", "", ""
  for _, line in ipairs(plan.initial_totals(self, "")) do
    holes.first = holes.first .. ", ." .. line:sub(3, -2)
  end
  for _, total in ipairs(self.totals) do
    holes.totals = holes.totals .. slot(holes.resolved, names.member(total)) .. ", "
  end
  for _, f in ipairs(plan.common(self)) do
    if is_comparable_common(self, f) then
      holes.common = holes.common .. slot(holes.resolved, names.member(f.name)) .. ", "
    end
  end
  holes.clock = self.hooked_clock and slot(holes.resolved, names.member(self.clock)) or "{0, 0}"
  holes.stream = self.format.packet and slot(holes.resolved, "stream") or "{0, 0}"
end

-- Gives the statement that adds the tests to `suite`.
---@param code Code
---@param format Format
---@param samples table<Variant, string> The address of each record's tml_sample.
---@return string
local function emit_tracer_tests(code, format, samples)
  local self = plan.of(format)
  local holes, header = plan.holes(self), format.header.unit and format.header.unit.variants[1]
  local fields = header and plan.stored(header) or {}
  code:paragraph([[
    /* Each call is made in every version, even in those that lack its record. */
    TML_PRAGMA(GCC diagnostic ignored "-Wdeprecated-declarations")
  ]])
  holes.tables = add_tables(code, self, samples)
  holes.calls = add_calls(code, self, samples)
  holes.header_sample = header and samples[header] or "NULL"
  holes.header_arguments = add_arguments(code, self, "header_arguments", fields)
  holes.header = #fields > 0 and ("const %s *header = params;"):format(holes.params)
    or "(void)params;"
  holes.fields = ""
  for _, f in ipairs(fields) do
    holes.fields = holes.fields .. ", header->" .. names.member(f.name)
  end
  holes.set_topics = #self.topics > 0 and "tested_set_topics" or "NULL"
  describe_resolved(self, holes)
  code:paragraph(ADAPTERS, holes)
  if #self.topics > 0 then
    code:paragraph(SET_TOPICS, holes)
  end
  code:paragraph(DESCRIPTION, holes)
  return "\ntml_add_emit_tests(suite, &tested_tracer);"
end

return emit_tracer_tests
