-- Most records are numbers, with perhaps some counted bytes or numbers. Those need no encoder: a
-- call measures the record, reserves just that much, and stores into it unchecked. That takes
-- much less flash.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local scalars = require("gen.scalars")
local steps = require("gen.emit.steps")
local values = require("gen.tracer.values")

local direct = {}

-- A sum of lengths that are no longer than this cannot overflow.
local SHORT = 0xff

-- C expressions for a field's value: `value` for a number, and the others for bytes and arrays.
---@class Given
---@field value string
---@field count string?
---@field items string?
---@field wire string? The bytes of a list that came from a decoder, and so has no items.

---@alias GivenOf fun(f: Field): Given

-- The statement that stores a number at `to`.
---@param scalar Scalar
---@param value string
---@return string
local function store_number(scalar, value)
  if scalar.class == "float" then
    value = ("tml_f%d_bits(%s)"):format(scalar.width, value)
  elseif scalar.class == "signed" then
    value = (scalar.size and "(uint64_t)%s" or "tml_zigzag(%s)"):format(value)
  end
  if scalar.size == 1 then
    return ("*to++ = %s%s;"):format(scalar.class == "signed" and "(uint8_t)" or "", value)
  end
  return scalar.size
      and ("to = tml_append_%s(to, %s, %d);"):format(
        scalar.big and "be" or "le",
        value,
        scalar.size
      )
    or ("to = tml_store_uleb(to, %s);"):format(value)
end

-- What a number's field holds, in a type that is no wider than the field.
---@param f Field
---@param given_of GivenOf
---@return string
local function number_of(f, given_of)
  if f.constant then
    return Code.number(f.constant)
  end
  local value = f.measures and assert(given_of(f.measures).count) or given_of(f).value
  local is_wider = f.measures or f.index or f.variant.defines
  return is_wider and f.scalar.size == 1 and "(uint8_t)" .. value or value
end

---@param f Field
---@return integer
local function item_size(f)
  return f.unit and assert(f.unit.scalar.size) or 1
end

---@param f Field
---@param given Given
---@return string
local function bytes_taken(f, given)
  return given.count .. (item_size(f) > 1 and " * " .. item_size(f) or "")
end

---@param f Field
---@param given Given
---@return string
local function store_items(f, given)
  local size = bytes_taken(f, given)
  if f.kind == "bytes" then
    return ("to = tml_append_bytes(to, %s, %s);"):format(given.items, size)
  end
  local scalar = assert(f.unit.scalar)
  local is_big = scalar.big == true
  local built = ("to = tml_append_numbers(to, %s, %s, %d, %s);"):format(
    given.items,
    size,
    scalar.size,
    is_big
  )
  if not given.wire then
    return built
  end
  return ("if (%s)\n%s\nelse\nto = tml_append_bytes(to, %s.data, %s);"):format(
    given.items,
    built,
    given.wire,
    size
  )
end

-- The statements that store fields at `to`.
---@param self Plan
---@param fields Field[]
---@param given_of GivenOf
---@return string[]
local function stores(self, fields, given_of)
  local lines = {}
  for i, f in ipairs(fields) do
    local store = f.kind == "number" and store_number(f.scalar, number_of(f, given_of))
      or store_items(f, given_of(f))
    lines[i] = values.only_if(self, f.terms, store)
  end
  return lines
end

-- The statement that fails the call if a field is past its limit. Ids never are.
---@param self Plan
---@param f Field
---@param given_of GivenOf
---@return string?
local function check_limit(self, f, given_of)
  local limit = f.measures and scalars.max(f)
    or not (f.index or f.constant or f.variant.defines) and f.max
  -- The items of a table's entry have been counted already.
  local is_known = f.measures and f.variant.defines and f.measures.kind == "list" and limit ~= 0
  if not limit or limit == -1 or is_known or not f.measures and limit == scalars.capacity(f) then
    return nil
  end
  local value = f.measures and given_of(f.measures).count or given_of(f).value
  -- Where a size_t has 32 bits, compilers warn of a test that it can never pass.
  value = limit == 0xffffffff and value .. " + UINT64_C(0)" or value
  local record = plan.name_of(self, assert(f.variant))
  return Code.fill(
    "if (${value} > ${limit})\ntml_tracer_exceed(&tracer->base, ${record}, ${field}, ${limit});",
    { value = value, limit = Code.number(limit), record = record, field = plan.name_of(self, f) }
  )
end

local NO_SUCH_RECORD = [[
  if (!(${condition}))
    tml_tracer_fail(&tracer->base, TML_INVALID, ${record}, "version # has no such record", tracer->params.version);]]

local NO_ITEMS = [[
  if (!${items} && ${count} > ${wire}.size / ${size})
    tml_tracer_fail(&tracer->base, TML_INVALID, ${record}, "${field} has no items", 0);]]

---@param self Plan
---@param f Field
---@param given Given
---@return string?
local function check_items(self, f, given)
  local holes =
    { size = item_size(f), record = plan.name_of(self, assert(f.variant)), field = f.name }
  return given.wire and Code.fill(NO_ITEMS, setmetatable(holes, { __index = given }))
end

---@param self Plan
---@param variant Variant
---@param given_of GivenOf
---@return string[]
local function checks(self, variant, given_of)
  local lines = {}
  if #variant.terms > 0 then
    local holes =
      { condition = values.condition(self, variant.terms), record = plan.name_of(self, variant) }
    lines[1] = Code.fill(NO_SUCH_RECORD, holes)
  end
  for _, f in ipairs(variant.fields) do
    local check = f.kind == "number" and check_limit(self, f, given_of)
      or f.kind == "list" and check_items(self, f, given_of(f))
    lines[#lines + 1] = check and values.only_if(self, f.terms, check) or nil
  end
  return lines
end

-- The expression for the exact size of fields.
---@param self Plan
---@param fields Field[]
---@param given_of GivenOf
---@return string
local function size_of(self, fields, given_of)
  local fixed, parts, long = 0, {}, {}
  ---@param f Field
  ---@param size string|integer
  ---@return string
  local function if_present(f, size)
    return #f.terms > 0 and ("(%s ? (size_t)%s : 0)"):format(values.condition(self, f.terms), size)
      or tostring(size)
  end
  for _, f in ipairs(fields) do
    if f.kind ~= "number" and math.ult(SHORT, scalars.max_length(f)) then
      table.insert(long, f)
    elseif f.kind ~= "number" then
      table.insert(parts, if_present(f, bytes_taken(f, given_of(f))))
    elseif not f.scalar.size then
      local value = (f.scalar.class == "signed" and "tml_zigzag(%s)" or "%s"):format(
        number_of(f, given_of)
      )
      table.insert(parts, if_present(f, "tml_uleb_size(" .. value .. ")"))
    elseif #f.terms > 0 then
      table.insert(parts, if_present(f, f.scalar.size))
    else
      fixed = fixed + f.scalar.size
    end
  end
  local sum = table.concat(arrays.concat({ tostring(fixed) }, parts), " + ")
  for _, f in ipairs(long) do
    sum = ("tml_add_items(%s, %s, %d)"):format(
      sum,
      if_present(f, assert(given_of(f).count)),
      item_size(f)
    )
  end
  return sum
end

-- The delta of a record that starts as most do: with a byte for its tag, and then a change of time.
-- One function writes both for all such records, as 64-bit arithmetic is long on a small processor.
---@param self Plan
---@param variant Variant
---@return Field?
function direct.leading_delta(self, variant)
  local tag, delta = table.unpack(variant.fields, 1, 2)
  local is_usual = plan.is_direct(self, variant)
    and delta
    and delta.delta
    and delta.scalar.name == "uleb"
    and #tag.terms + #delta.terms == 0
    and tag.constant
    and (tag.scalar.name == "u8" or tag.scalar.name == "uleb" and math.ult(tag.constant, 0x80))
  return is_usual and delta or nil
end

-- Adds that function, for each running value that needs it.
---@param code Code
---@param self Plan
function direct.add_starts(code, self)
  local is_added = {}
  for _, variant in ipairs(self.records) do
    local delta = direct.leading_delta(self, variant)
    if delta and not is_added[delta.delta] then
      is_added[delta.delta] = true
      code:paragraph(
        [[
        /* Writes a record's tag and its change of ${running}. Returns room for the rest, or NULL. */
        static uint8_t *start_with_${name}(${tracer} *tracer, ${parameters}) {
          uint64_t change = total - tracer->${member};
          uint8_t *to = tml_tracer_reserve(&tracer->base, name, 1 + tml_uleb_size(change) + rest);
          if (!to)
            return NULL;
          tracer->${member} = total;
          *to = tag;
          return tml_store_uleb(to + 1, change);
        }
      ]],
        {
          running = delta.delta,
          parameters = "size_t rest, uint64_t total, uint8_t tag, const char *name",
          name = names.snake(delta.delta),
          member = names.member(delta.delta),
          tracer = names.public(self.format, "tracer"),
        }
      )
    end
  end
end

-- The statements that write a record, and then do `after` if that went well.
---@param self Plan
---@param variant Variant
---@param given_of GivenOf
---@param after string[]
---@return string[]
function direct.write(self, variant, given_of, after)
  local delta = direct.leading_delta(self, variant)
  local fields = { table.unpack(variant.fields, delta and 3 or 1) }
  local size = size_of(self, fields, given_of)
  local reserve = delta
      and ("start_with_%s(tracer, %s, %s, %d, %s);"):format(
        names.snake(delta.delta),
        size,
        plan.parameter(delta),
        variant.fields[1].constant,
        plan.name_of(self, variant)
      )
    or ("tml_tracer_reserve(&tracer->base, %s, %s);"):format(plan.name_of(self, variant), size)
  local rest = steps.guard("to", arrays.concat(stores(self, fields, given_of), after))
  return arrays.concat(
    checks(self, variant, given_of),
    { (rest[1] and "uint8_t *to = " or "") .. reserve },
    rest
  )
end

-- The variable that holds a field's id.
---@param f Field
---@return string
function direct.id_of(f)
  return "id_of_" .. names.snake(f.name)
end

-- What an emit call is given, once its ids are in their variables.
---@param self Plan
---@return GivenOf
function direct.parameters(self)
  return function(f)
    local name = plan.parameter(f)
    if f.kind == "bytes" then
      return { value = name, count = name .. ".size", items = name .. ".data" }
    elseif f.kind == "list" then
      return {
        value = name,
        count = name .. ".count",
        items = name .. ".items",
        wire = name .. ".wire",
      }
    end
    return { value = self.tables[f.index] and direct.id_of(f) or values.wire(self, f, name) }
  end
end

-- The statements by which a short cut stores a record, and the position at which that ends.
---@param self Plan
---@param variant Variant
---@return string[], string
function direct.short_cut(self, variant)
  local delta, given_of = direct.leading_delta(self, variant), direct.parameters(self)
  local rest = { table.unpack(variant.fields, delta and 3 or 1) }
  local fixed = size_of(self, rest, given_of):match("^%d+$")
  local start, ending = "short_cut.data + short_cut.size", "short_cut.size + " .. (fixed or "")
  if delta then
    local tag, change = variant.fields[1].constant, given_of(delta).value
    start, ending =
      ("tml_store_head(&short_cut, %d, %s, %s)"):format(tag, change, fixed or 0), "short_cut.size"
  end
  local first = (rest[1] and "uint8_t *to = " or "") .. start .. ";"
  return arrays.concat({ first }, stores(self, rest, given_of)),
    fixed and ending or "(size_t)(to - short_cut.data)"
end

return direct
