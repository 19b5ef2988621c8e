-- Emits intern_TABLE for each table: it gives a value's id, and writes its entry if that is new.
local Code = require("gen.emit.code")
local direct = require("gen.tracer.direct")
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
    record = plan.name_of(self, traced.source.record),
    field = plan.name_of(self, traced.list),
    wire = names.unit_type(self.format, unit),
    table = names.snake(traced.source.name),
  }
  for i, f in ipairs(plan.stored(unit.variants[1])) do
    lines[i] = values.fill(self, f, "given[i]." .. names.member(f.name))
  end
  holes.fill = table.concat(lines, "\n")
  local copy = unit.scalar and ""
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
    if (count > ${max})
      return tml_tracer_exceed(&tracer->base, ${record}, ${field}, ${max});
    ]] .. copy .. "tml_bytes key = tml_bytes_of(items, count * sizeof *items);\n", holes)
end

-- The statements that write the entry of `key` under `id`.
---@param self Plan
---@param traced TracedTable
---@return string[]
local function write_entry(self, traced)
  local source = traced.source
  if plan.is_direct(self, source.record) then
    local given = traced.list and { value = "id", count = "count", items = "items" }
      or { value = "id", count = "key.size", items = "key.data" }
    return direct.write(self, source.record, function()
      return given
    end, {})
  end
  return {
    values.new_record(self, source.record),
    ("r->%s = (%s)id;"):format(names.path(source.key), names.scalar_type(source.key.scalar)),
    Code.fill(
      traced.list and "r->${value}.count = count;\nr->${value}.items = items;"
        or "r->${value} = key;",
      { value = names.path(source.value) }
    ),
    values.write(self, source.record),
  }
end

---@param code Code
---@param self Plan
---@param traced TracedTable
local function add_intern(code, self, traced)
  local source, holes = traced.source, plan.holes(self)
  holes.table, holes.position = source.name, traced.position
  local items = traced.list and traced.list.unit.scalar and "items" or "given"
  holes.parameters = traced.list and ("const %s *%s, size_t count"):format(traced.item_type, items)
    or "tml_bytes key"
  holes.prologue = traced.list and gather_items(self, traced) or ""
  holes.write = table.concat(write_entry(self, traced), "\n")
  -- Memory runs out long before the ids of a wide field do.
  holes.limit = traced.max_id < plan.MANY_IDS
      and ("if (id > %s)\nreturn tml_tracer_run_out(&tracer->base);\n"):format(
        Code.number(traced.max_id)
      )
    or ""
  code:paragraph(
    [[
    static uint32_t intern_${table}(${tracer} *tracer, ${parameters}) {
      ${prologue}tml_strings *table = &tracer->base.tables[${position}];
      uint32_t id = tml_strings_find(table, key);
      if (TML_LIKELY(id) || !key.size)
        return id;
      id = table->count + 1;
      ${limit}${write}
      return tml_tracer_remember(&tracer->base, ${position}, key);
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
