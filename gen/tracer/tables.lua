-- Emits intern_TABLE for each table: it gives a value's id, and writes its entry if that is new.
local Code = require("gen.emit.code")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local values = require("gen.tracer.values")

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
    table = names.snake(traced.source.name),
  }
  for i, f in ipairs(plan.stored(unit.variants[1])) do
    lines[i] = values.fill(self, f, "given[i]." .. names.member(f.name))
  end
  holes.fill = table.concat(lines, "\n")
  local copy = unit.scalar and "const ${wire} *items = given;\n"
    or [[
      /* Zeroed, padding and all, so that equal lists are equal bytes. */
      ${wire} *items = tracer->gathered.${table}_items;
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
  holes.key, holes.id_type = names.path(source.key), names.scalar_type(source.key.scalar)
  holes.parameters = traced.list and ("const %s *given, size_t count"):format(traced.item_type)
    or "tml_bytes key"
  holes.prologue = traced.list and gather_items(self, traced) or ""
  holes.entry = Code.fill(
    traced.list and "r->${value}.count = count;\nr->${value}.items = items;" or "r->${value} = key;",
    { value = names.path(source.value) }
  )
  holes.declare, holes.write = values.new_record(self, source.record), values.write(self, source.record)
  code:paragraph(
    [[
    static uint32_t intern_${table}(${tracer} *tracer, ${parameters}) {
      ${prologue}tml_strings *table = &tracer->base.tables[${position}];
      uint32_t id = tml_strings_find(table, key);
      if (TML_LIKELY(id) || !key.size)
        return id;
      ${declare}
      r->${key} = (${id_type})(table->count + 1);
      ${entry}
      if (table->count < ${max_id})
        ${write}
      return tml_tracer_remember(&tracer->base, table, key, ${max_id});
    }
  ]],
    holes
  )
end

---@param code Code
---@param self Plan
local function add_tables(code, self)
  for _, traced in ipairs(plan.used_tables(self)) do
    add_intern(code, self, traced)
  end
end

return add_tables
