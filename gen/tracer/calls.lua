-- Emits a format's emit calls. Each fills a record and has the codec encode it; a record of plain
-- numbers also gets a short cut that stores them straight into the buffer, after one bounds check.
local Code = require("gen.emit.code")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local steps = require("gen.emit.steps")
local terms = require("gen.terms")

local MAX_VARINT = 10

---@param self Plan
---@param list Term[]
---@param statement string
---@return string
local function only_if(self, list, statement)
  local condition = steps.condition(self.format, list):gsub("%f[%w_]params%->", "tracer->params.")
  return steps.guard(condition, { statement })[1]
end

-- The value that goes on the wire for a field, from the caller's.
---@param f Field
---@param given string
---@return string
local function wire_value(f, given)
  if not f.delta then
    return given
  end
  local change = ("%s - tracer->%s"):format(given, names.member(f.delta))
  return f.scalar.class == "signed" and "(int64_t)(" .. change .. ")" or change
end

-- The statement that fills a field of `r`.
---@param self Plan
---@param f Field
---@param given string
---@return string
local function fill(self, f, given)
  local traced = self.tables[f.index]
  if not traced then
    return ("%s = %s;"):format(steps.value(f), wire_value(f, given))
  end
  local call = ("intern_%s(tracer, %s%s)"):format(
    traced.source.name,
    given,
    traced.list and (", %s_count"):format(names.snake(f.name)) or ""
  )
  return only_if(
    self,
    f.terms,
    ("%s = %s%s;"):format(
      steps.value(f),
      f.scalar.width <= 16 and "(" .. names.scalar_type(f.scalar) .. ")" or "",
      call
    )
  )
end

-- The statements that turn a caller's items into the codec's, and so into a table's key.
---@param self Plan
---@param traced TracedTable
---@return string
local function gather_items(self, traced)
  local unit, lines = assert(traced.list.unit), {}
  local holes = {
    max = traced.max_items,
    record = traced.source.record.name,
    field = traced.list.name,
    wire = names.unit_type(self.format, unit),
  }
  for i, f in ipairs(plan.stored(unit.variants[1])) do
    lines[i] = fill(self, f, "given[i]." .. names.member(f.name))
  end
  holes.fill = table.concat(lines, "\n")
  local copy = unit.scalar and "const ${wire} *items = given;\n"
    or [[
      /* Zeroed, padding and all, so that equal lists are equal bytes. */
      ${wire} items[${max}];
      memset(items, 0, count * sizeof *items);
      for (size_t i = 0; i < count; i++) {
        ${wire} *r = &items[i];
        ${fill}
      }
  ]]
  return Code.fill([[
    if (count == 0)
      return 0;
    if (count > ${max})
      return tml_tracer_reject(&tracer->base, "${record}", "${field}", ${max});
    ]] .. copy .. "tml_bytes key = tml_bytes_of(items, count * sizeof *items);\n", holes)
end

---@param code Code
---@param self Plan
---@param traced TracedTable
local function add_intern(code, self, traced)
  local source, holes = traced.source, plan.holes(self)
  holes.table, holes.position, holes.max_id =
    source.name, traced.position, Code.number(traced.max_id)
  holes.which, holes.id_type =
    names.constant(self.format, source.record.name), names.scalar_type(source.key.scalar)
  holes.key, holes.value = names.path(source.key), names.path(source.value)
  holes.parameters = traced.list and ("const %s *given, size_t count"):format(traced.item_type)
    or "tml_bytes key"
  holes.prologue = traced.list and gather_items(self, traced) or ""
  holes.entry = traced.list
      and ("(%s){count, items, {NULL, 0}}"):format(names.field_type(self.format, traced.list))
    or "key"
  code:paragraph(
    [[
    static uint32_t intern_${table}(${tracer} *tracer, ${parameters}) {
      ${prologue}tml_strings *table = &tracer->base.tables[${position}];
      uint32_t id = tml_strings_find(table, key);
      if (TML_LIKELY(id) || !key.size)
        return id;
      ${record} record = {.which = ${which}};
      record.${key} = (${id_type})(table->count + 1);
      record.${value} = ${entry};
      return tml_tracer_define(&tracer->base, table, key, ${max_id}, &tracer->params, &record);
    }
  ]],
    holes
  )
end

-- The statements that move the totals on, once a record is written.
---@param self Plan
---@param variant Variant
---@return string[]
local function advance_totals(self, variant)
  local lines = {}
  for _, f in ipairs(variant.fields) do
    lines[#lines + 1] = f.delta
        and only_if(
          self,
          f.terms,
          ("tracer->%s = %s;"):format(names.member(f.delta), plan.parameter(f))
        )
      or nil
  end
  return lines
end

---@param self Plan
---@param variant Variant
---@return string
local function careful_body(self, variant)
  local plain, ids, totals = {}, {}, advance_totals(self, variant)
  for _, f in ipairs(plan.stored(variant)) do
    table.insert(f.index and ids or plain, fill(self, f, plan.parameter(f)))
  end
  local extensions = variant.extensions
  plain[#plain + 1] = extensions and ("%s = %d;"):format(steps.value(extensions), extensions.max)
    or nil
  local finish = "tml_tracer_finish(&tracer->base, &tracer->params, r);"
  return table.concat(
    steps.concat(
      {
        ("%s record = {.which = %s}, *r = &record;"):format(
          names.unit_type(self.format, self.frame),
          names.constant(self.format, variant.name)
        ),
      },
      plain,
      #ids > 0
          and {
            "do {",
            table.concat(ids, "\n"),
            "} while (tml_tracer_start_afresh(&tracer->base));",
          }
        or {},
      #totals > 0
          and steps.concat(
            { "tml_status status = " .. finish },
            steps.guard("status == TML_OK", totals),
            { "return status;" }
          )
        or { "return " .. finish }
    ),
    "\n"
  )
end

-- The most bytes that a record takes, if it is only numbers that cannot fail to encode.
---@param variant Variant
---@return integer?
local function plain_size(variant)
  local size = 0
  for _, step in ipairs(variant.steps) do
    local f = step.field
    if
      not f
      or f.kind ~= "number"
      or f.index
      or f.max
      or f.padded
      or not terms.on_params(f.terms)
    then
      return nil
    end
    size = size + (f.scalar.size or MAX_VARINT)
  end
  return size
end

---@param f Field
---@return string
local function store(f)
  local scalar = assert(f.scalar)
  local value = f.constant and Code.number(f.constant) or wire_value(f, plan.parameter(f))
  if scalar.class == "float" then
    value = ("tml_f%d_bits(%s)"):format(scalar.width, value)
  elseif scalar.class == "signed" then
    value = (scalar.size and "(uint64_t)%s" or "tml_zigzag(%s)"):format(value)
  end
  return scalar.size
      and ("to = tml_append_%s(to, %s, %d);"):format(
        scalar.big and "be" or "le",
        value,
        scalar.size
      )
    or ("to = tml_store_uleb(to, %s);"):format(value)
end

---@param code Code
---@param self Plan
---@param variant Variant
local function add_call(code, self, variant)
  local parameters, id, size =
    table.concat(plan.parameters(self, variant), ", "),
    names.snake(variant.name),
    plain_size(variant)
  local holes = {
    call = names.public(self.format, "emit_" .. id),
    id = id,
    parameters = parameters,
    careful = careful_body(self, variant),
  }
  if not size then
    return code:paragraph("tml_status ${call}(${parameters}) {\n${careful}\n}", holes)
  end
  local stores = {}
  for i, step in ipairs(variant.steps) do
    stores[i] = only_if(self, step.terms, store(step.field))
  end
  holes.size, holes.arguments = size, parameters:gsub("[%w_]+ %*?([%w_]+)", "%1")
  holes.absent = #variant.terms > 0
      and " || " .. steps.negation(self.format, variant.terms):gsub("params%->", "tracer->params.")
    or ""
  holes.stores = table.concat(steps.concat(stores, advance_totals(self, variant)), "\n")
  code:paragraph(
    [[
    static TML_COLD tml_status carefully_emit_${id}(${parameters}) {
      ${careful}
    }

    tml_status ${call}(${parameters}) {
      uint8_t *to = tml_tracer_room(&tracer->base, ${size});
      if (TML_UNLIKELY(!to${absent}))
        return carefully_emit_${id}(${arguments});
      ${stores}
      tracer->base.out.size = (size_t)(to - tracer->base.out.data);
      return TML_OK;
    }
  ]],
    holes
  )
end

---@param code Code
---@param self Plan
local function add_calls(code, self)
  local holes = plan.holes(self)
  holes.table_count = #self.format.tables
  code:paragraph(
    [[
    tml_status ${tracer}_open(${tracer} *tracer, const tml_tracer_setup *setup) {
      memset(tracer, 0, sizeof *tracer);
      return tml_tracer_open(&tracer->base, &${format}, setup, ${table_count}, &tracer->params.version);
    }

    tml_status ${tracer}_flush(${tracer} *tracer) {
      return tml_tracer_flush(&tracer->base);
    }

    tml_status ${tracer}_close(${tracer} *tracer) {
      return tml_tracer_close(&tracer->base);
    }
  ]],
    holes
  )
  for _, traced in ipairs(plan.used_tables(self)) do
    add_intern(code, self, traced)
  end
  for _, variant in ipairs(self.records) do
    add_call(code, self, variant)
  end
end

return add_calls
