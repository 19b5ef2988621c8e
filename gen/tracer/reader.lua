-- Emits a format's resolving reader, which undoes what the emit calls did.
local Code = require("gen.emit.code")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local steps = require("gen.emit.steps")

-- The statement that gives callers one field of `r`. An absent field is 0, and so resolves to nothing.
---@param self Plan
---@param f Field
---@param owner string The struct that takes it, with a trailing dot.
---@return string
local function resolve(self, f, owner)
  local traced = self.tables[f.index]
  local holes =
    { to = owner .. names.member(f.name), from = steps.value(f), name = f.name, owner = owner }
  if f.delta then
    return ("reader->%s += %s%s;"):format(
      names.member(f.delta),
      f.scalar.class == "signed" and "(uint64_t)" or "",
      holes.from
    )
  elseif not traced then
    return Code.fill("${to} = ${from};", holes)
  end
  holes.table, holes.position, holes.count =
    traced.source.name, traced.position, names.snake(f.name) .. "_count"
  return Code.fill(
    traced.list and '${to} = resolve_${table}(reader, ${from}, "${name}", &${owner}${count});'
      or '${to} = tml_resolver_find(&reader->base, ${position}, ${from}, "${name}").value;',
    holes
  )
end

-- A list's items are resolved each time that it is used, since the ids in them may be defined anew.
---@param code Code
---@param self Plan
---@param traced TracedTable
local function add_list_resolver(code, self, traced)
  local holes, lines, unit = plan.holes(self), {}, assert(traced.list.unit)
  for i, f in ipairs(traced.item_fields or {}) do
    lines[i] = resolve(self, f, "items[i].")
  end
  holes.table, holes.position, holes.item = traced.source.name, traced.position, traced.item_type
  holes.wire, holes.list = names.unit_type(self.format, unit), names.public(self.format, unit.name)
  holes.fill = #lines > 0 and table.concat(lines, "\n") or "items[i] = *r;"
  code:paragraph(
    [[
    static const ${item} *resolve_${table}(${reader} *reader, uint64_t id, const char *field, size_t *count) {
      tml_resolver_entry entry = tml_resolver_find(&reader->base, ${position}, id, field);
      ${list}_list list = {entry.count, NULL, entry.value};
      ${item} *items = entry.items;
      ${wire} item, *r = &item;
      for (size_t i = 0; ${list}_next(&list, &reader->params, r); i++) {
        ${fill}
      }
      *count = entry.count;
      return items;
    }
  ]],
    holes
  )
end

---@param self Plan
---@return string
local function cases_of(self)
  local cases = {}
  for _, traced in ipairs(plan.used_tables(self)) do
    local source = traced.source
    local entry = traced.list
        and "(tml_list){${value}.count, NULL, ${value}.wire}, ${max}, sizeof(${item})"
      or "(tml_list){0, NULL, ${value}}, 0, 0"
    table.insert(
      cases,
      Code.fill(
        "case ${which}:\ntml_resolver_define(&reader->base, ${position}, ${key}, "
          .. entry
          .. ");\nreturn false;\n",
        {
          which = names.constant(self.format, source.record.name),
          position = traced.position,
          key = steps.value(source.key),
          value = steps.value(source.value),
          max = traced.max_items,
          item = traced.item_type,
        }
      )
    )
  end
  for _, source in ipairs(self.format.tables) do
    local is_idle = not self.tables[source.name].is_used and source.record.unit == self.frame
    cases[#cases + 1] = is_idle
        and ("case %s:\nreturn false;\n"):format(names.constant(self.format, source.record.name))
      or nil
  end
  for _, variant in ipairs(self.records) do
    local lines = {}
    for i, f in ipairs(plan.stored(variant)) do
      lines[i] = resolve(self, f, "out->" .. names.variant_member(variant) .. ".")
    end
    cases[#cases + 1] = #lines > 0
        and ("case %s:\n%s\nreturn true;\n"):format(
          names.constant(self.format, variant.name),
          table.concat(lines, "\n")
        )
      or nil
  end
  return table.concat(cases)
end

---@param code Code
---@param self Plan
local function add_reader(code, self)
  local holes, totals = plan.holes(self), {}
  code:add("#if __STDC_HOSTED__")
  for _, traced in ipairs(plan.used_tables(self)) do
    if traced.list then
      add_list_resolver(code, self, traced)
    end
  end
  for i, total in ipairs(self.totals) do
    totals[i] =
      Code.fill("resolved->${total} = reader->${total};\n", { total = names.member(total) })
  end
  holes.cases, holes.totals = cases_of(self), table.concat(totals)
  holes.unused = holes.cases:find("%f[%w_]reader[,-]") and "" or "(void)reader;\n"
  code:add(
    [[
    /* False for a record that only defines a table's entry. */
    static bool resolve(${reader} *reader, const ${record} *r, ${resolved} *out) {
      ${unused}out->which = r->which;
      switch (r->which) {
      ${cases}default:
        return true;
      }
    }

    tml_status ${reader}_open(${reader} *reader, tml_source *source, uint32_t assumed_version, tml_error *error) {
      memset(reader, 0, sizeof *reader);
      tml_status status = tml_resolver_open(&reader->base, &${format}, source, assumed_version, error);
      reader->params.version = reader->base.file.params.which;
      return status;
    }

    tml_status ${reader}_next(${reader} *reader, ${resolved} *resolved, tml_error *error) {
      ${record} record;
      bool found = false;
      while (!found && tml_resolver_next(&reader->base, &record))
        found = resolve(reader, &record, resolved);
      ${totals}return tml_resolver_check(&reader->base, error);
    }

    void ${reader}_close(${reader} *reader) {
      tml_resolver_close(&reader->base);
    }
    #endif
  ]],
    holes
  )
end

return add_reader
