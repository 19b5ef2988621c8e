-- Emits a tracer's own copies of the encoders that it needs, so that it links none of the codec.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local encode = require("gen.emit.encode")
local lists = require("gen.emit.lists")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local sizes = require("gen.sizes")

local ITEMS = [[
  for (size_t i = 0; i < list.count && tml_writer_ok(out); i++)
    ${call};]]

-- A list that came from a decoder is encoded already.
local ITEMS_OR_WIRE = [[
  if (!list.items && list.count > list.wire.size / ${size})
    tml_writer_reject(out, field, "it has no items", 0);
  else if (!list.items)
    tml_write_bytes(out, field, tml_bytes_of(list.wire.data, list.count * ${size}));
  for (size_t i = 0; list.items && i < list.count && tml_writer_ok(out); i++)
    ${call};]]

---@alias Need "alone"|"gathered"|"listed" The last is for the items of a list that a caller gives.

---@param variant Variant
---@param needs table<Unit, Need>
local function note_needs(variant, needs)
  for _, f in ipairs(variant.fields) do
    local unit = f.unit
    if unit then
      local is_new = not needs[unit]
      if f.kind == "list" and needs[unit] ~= "listed" then
        needs[unit] = variant.defines and "gathered" or "listed"
      end
      needs[unit] = needs[unit] or "alone"
      for _, inner in ipairs(is_new and unit.variants or {}) do
        note_needs(inner, needs)
      end
    end
  end
end

---@param unit Unit
---@return integer?
local function fixed_size(unit)
  local parts, sum = sizes.plain(unit), 0
  for _, part in ipairs(parts or {}) do
    if #part.terms > 0 then
      return nil
    end
    sum = sum + part.size
  end
  return parts and sum
end

-- Only a decoder can find where a decoded list of items of varying size ends.
---@param functions Functions
---@param unit Unit
---@param need Need
local function add_list(functions, unit, need)
  local size, name = fixed_size(unit), "encode_" .. names.snake(unit.name)
  if need == "listed" and not size then
    return lists.encode(functions, unit)
  end
  local holes = { size = size, call = functions:call(name, "out", "params", "&list.items[i]") }
  functions:define("void", name .. "_list", {
    "tml_writer *out",
    functions:params(),
    "const char *field",
    names.public(functions.format, unit.name) .. "_list list",
  }, { Code.fill(need == "gathered" and ITEMS or ITEMS_OR_WIRE, holes) })
end

-- The frame's struct, with no room for other records.
---@param functions Functions
---@param variant Variant
local function add_struct(functions, variant)
  local format, members = functions.format, {}
  for _, f in ipairs(variant.fields) do
    members[#members + 1] = f.home == "frame"
        and ("%s %s;"):format(names.field_type(format, f), names.member(f.name))
      or nil
  end
  members[#members + 1] = variant.members[1]
    and ("%s %s;"):format(names.public(format, variant.name), names.variant_member(variant))
  members[#members + 1] = (variant.region or not members[1]) and "tml_bytes tail;" or nil
  functions.code:paragraph(
    "typedef struct {\n${members}\n} ${type};",
    { members = table.concat(members, "\n"), type = names.unit_type(format, variant.unit) }
  )
end

-- Adds write_NAME, a tml_encoder.
---@param functions Functions
---@param variant Variant
local function add_writer(functions, variant)
  local format, name = functions.format, names.snake(variant.name)
  local call = functions:call(
    "encode_" .. name,
    "out",
    ("(const %s *)params"):format(names.public(format, "params")),
    ("(const %s *)record"):format(names.unit_type(format, variant.unit))
  )
  functions.code:paragraph(
    [[
    static tml_status write_${name}(tml_writer *out, const void *params, const void *record) {
      ${unused}${call};
      return out->fault.status;
    }
  ]],
    {
      name = name,
      call = call,
      unused = (call:find("%)params[,)]") and "" or "(void)params;\n")
        .. (call:find("%)record%)") and "" or "(void)record;\n"),
    }
  )
end

---@param functions Functions
---@param self Plan
local function add_encoders(functions, self)
  local format, needs = self.format, {}
  local variants = { format.header.unit and format.header.unit.variants[1] }
  for _, traced in ipairs(plan.used_tables(self)) do
    table.insert(variants, traced.source.record)
  end
  arrays.append(variants, self.records)
  local own = {}
  for _, variant in ipairs(variants) do
    if plan.has_own_encoder(self, variant) and not plan.is_direct(self, variant) then
      table.insert(own, variant)
      note_needs(variant, needs)
    end
  end
  for _, unit in ipairs(format.units) do
    if needs[unit] then
      encode.variant(functions, unit.variants[1])
    end
    if needs[unit] and needs[unit] ~= "alone" then
      add_list(functions, unit, needs[unit])
    end
  end
  for _, variant in ipairs(own) do
    local alone = setmetatable({ unit = plan.filled_unit(self, variant) }, { __index = variant })
    if alone.unit ~= variant.unit then
      add_struct(functions, alone)
    end
    encode.variant(functions, alone)
    add_writer(functions, alone)
  end
end

return add_encoders
