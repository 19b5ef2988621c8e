-- Emits a format's resolving reader, which undoes what the emit calls did.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local lower = require("gen.tracer.lower")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local steps = require("gen.emit.steps")

-- A plain file has one reader. With packets each has its own, and the runtime merges them.
---@param self Plan
---@return table<string, any>
local function holes_of(self)
  local holes = plan.holes(self)
  holes.public, holes.reader = holes.reader, self.format.packet and "packet_reader" or holes.reader
  return holes
end

-- The statement that follows a field's change to a running value.
---@param self Plan
---@param f Field
---@return string
local function follow(self, f)
  local holes = {
    total = "reader->" .. names.member(assert(lower.running_of(f))),
    from = (f.scalar.class == "signed" and "(uint64_t)" or "") .. steps.value(f),
    mask = f.wraps and plan.wrap_mask(f),
  }
  if f.delta then
    return Code.fill("${total} += ${from};", holes)
  end
  return steps.guard(
    steps.condition(self.format, f.terms):gsub("%f[%w_]params%->", "reader->params."),
    {
      Code.fill(
        f.sets and "${total} = ${from};" or "${total} = tml_unwrap(${total}, ${from}, ${mask});",
        holes
      ),
    }
  )[1]
end

-- The statement that gives callers one field of `r`. An absent field is 0, and so resolves to nothing.
---@param self Plan
---@param f Field
---@param owner string The struct that takes it, with a trailing dot.
---@return string
local function resolve(self, f, owner)
  local traced = self.tables[f.index]
  local holes =
    { to = owner .. names.member(f.name), from = steps.value(f), name = f.name, owner = owner }
  if f.delta or f.wraps then
    return follow(self, f)
  elseif not traced then
    return Code.fill("${to} = ${from};", holes) .. (f.sets and "\n" .. follow(self, f) or "")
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
  local holes, lines, unit = holes_of(self), {}, assert(traced.list.unit)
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
      ${item} *items = (${item} *)entry.items;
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

-- The statements that set a common field's members beside the union: to those of `arm`, or to zero.
---@param self Plan
---@param f Field
---@param arm string?
---@return string
local function share(self, f, arm)
  local lines = {}
  for i, declaration in ipairs(plan.declarations(self, f, names.member(f.name))) do
    local zero = declaration:find("^tml_bytes") and 'TML_TEXT("")'
      or declaration:find("%*") and "NULL"
      or "0"
    local member = declaration:match("[%w_]+$")
    local is_number = f.kind == "number"
    lines[i] = (arm or is_number)
        and ("out->%s = %s;"):format(member, arm and arm .. member or zero)
      or ("memset(&out->%s, 0, sizeof out->%s);"):format(member, member)
  end
  return table.concat(lines, "\n")
end

---@param self Plan
---@return string
local function cases_of(self)
  local cases, packet, common = {}, self.format.packet, plan.common(self)
  if packet then
    local lines = { "memcpy(&reader->params, &reader->base.file.params, sizeof reader->params);" }
    lines = arrays.concat(lines, plan.initial_totals(self, "reader"))
    for _, f in ipairs(packet.fields) do
      local is_kept = f.sets and (f.sets == "stream" or not lower.OF_PACKETS[f.sets])
      lines[#lines + 1] = is_kept and follow(self, f) or nil
    end
    cases[1] = ("case %s:\n%s\nreturn false;\n"):format(
      names.constant(self.format, packet.name),
      table.concat(lines, "\n")
    )
  end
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
    local lines, arm = {}, "out->" .. names.variant_member(variant) .. "."
    for _, f in ipairs(plan.stored(variant)) do
      table.insert(lines, resolve(self, f, arm))
      lines[#lines + 1] = f.home == "frame" and common[f.name] and share(self, f, arm) or nil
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

local NEXT = [[
  ${record} record;
  bool found = false;
  while (!found && tml_resolver_next(&reader->base, &record))
    found = resolve(reader, &record, resolved);
  ${totals}return tml_resolver_check(&reader->base, error);]]

local OF_A_FILE = [[
  tml_status ${public}_open(${public} *reader, tml_source *source, uint32_t assumed_version, tml_error *error) {
    memset(reader, 0, sizeof *reader);
    tml_status status = tml_resolver_open(&reader->base, &${format}, source, assumed_version, error);
    memcpy(&reader->params, &reader->base.file.params, sizeof reader->params);
    ${first}return status;
  }

  tml_status ${public}_next(${public} *reader, ${resolved} *resolved, tml_error *error) {
    ${next}
  }

  void ${public}_close(${public} *reader) {
    tml_resolver_close(&reader->base);
  }
]]

local OF_PACKETS = [[
  static tml_status next_in_packet(void *any_reader, void *any_resolved, tml_error *error) {
    ${reader} *reader = (${reader} *)any_reader;
    ${resolved} *resolved = (${resolved} *)any_resolved;
    ${next}
  }

  tml_status ${public}_open(${public} *reader, tml_source *source, uint32_t assumed_version, tml_error *error) {
    static const tml_packet_reading reading = {sizeof(${reader}), sizeof(${resolved}), ${time}, next_in_packet};
    return tml_merger_open(&reader->base, &${format}, &reading, source, assumed_version, error);
  }

  tml_status ${public}_next(${public} *reader, ${resolved} *resolved, tml_error *error) {
    return tml_merger_next(&reader->base, resolved, error);
  }

  void ${public}_close(${public} *reader) {
    tml_merger_close(&reader->base);
  }
]]

-- The statements that give a file's running values their first ones.
---@param self Plan
---@return string
local function first_values(self)
  local lines, header = plan.initial_totals(self, "reader"), self.format.header.unit
  for _, f in ipairs(header and plan.stored(header.variants[1]) or {}) do
    local running = lower.running_of(f)
    lines[#lines + 1] = running
      and ("reader->%s = (uint64_t)reader->params.%s;"):format(
        names.member(running),
        names.member(f.name)
      )
  end
  return table.concat(arrays.concat(lines, { "" }), "\n")
end

---@param code Code
---@param self Plan
local function add_reader(code, self)
  local holes, totals, members, has_packets = holes_of(self), {}, {}, self.format.packet ~= nil
  for i, total in ipairs(arrays.concat(self.totals, { has_packets and "stream" or nil })) do
    totals[i] = Code.fill("resolved->${it} = reader->${it};\n", { it = names.member(total) })
    members[i] = self.totals[i] and ("uint64_t %s;\n"):format(names.member(total))
      or "uint32_t stream;\n"
  end
  holes.cases, holes.totals, holes.members =
    cases_of(self), table.concat(totals), table.concat(members)
  holes.no_common = ""
  for _, f in ipairs(plan.common(self)) do
    holes.no_common = holes.no_common .. share(self, f) .. "\n"
  end
  holes.unused = holes.cases:find("%f[%w_]reader[,-]") and "" or "(void)reader;\n"
  holes.next, holes.first = Code.fill(NEXT, holes), first_values(self)
  holes.time = self.clock and ("TML_SLOT(%s, %s)"):format(holes.resolved, names.member(self.clock))
    or "{0, 0}"
  code:add("#if __STDC_HOSTED__")
  if has_packets then
    code:paragraph(
      "typedef struct ${reader} {\ntml_resolver base;\n${params} params;\n${members}} ${reader};",
      holes
    )
  end
  for _, traced in ipairs(plan.used_tables(self)) do
    if traced.list then
      add_list_resolver(code, self, traced)
    end
  end
  code:paragraph(
    [[
    /* False for a record that callers do not see. */
    static bool resolve(${reader} *reader, const ${record} *r, ${resolved} *out) {
      ${unused}out->which = r->which;
      ${no_common}switch (r->which) {
      ${cases}default:
        return true;
      }
    }
  ]],
    holes
  )
  code:add(has_packets and OF_PACKETS or OF_A_FILE, holes)
  code:add("#endif")
end

return add_reader
