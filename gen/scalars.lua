-- The built-in number types, and the range of a field.
local scalars = {}

---@type table<string, Scalar>
scalars.named = {
  uleb = { name = "uleb", width = 64, class = "unsigned" },
  zigzag = { name = "zigzag", width = 64, class = "signed" },
}
for letter, class in pairs({ u = "unsigned", i = "signed", f = "float" }) do
  for _, size in ipairs(class == "float" and { 4, 8 } or { 1, 2, 4, 8 }) do
    for _, suffix in ipairs(size > 1 and { "", "be" } or { "" }) do
      local name = letter .. 8 * size .. suffix
      scalars.named[name] =
        { name = name, size = size, width = 8 * size, class = class, big = suffix == "be" }
    end
  end
end

-- Integers of the other widths, which take just their bits. In u8be, `be` orders only bits.
for letter, class in pairs({ u = "unsigned", i = "signed" }) do
  for width = 1, 64 do
    for _, suffix in ipairs({ "", "be" }) do
      local name, size = letter .. width .. suffix, width == 8 and 1 or nil
      scalars.named[name] = scalars.named[name]
        or {
          name = name,
          size = size,
          is_bits = not size,
          width = width,
          class = class,
          big = suffix == "be",
        }
    end
  end
end

-- Those that a hint offers.
---@type table<string, Scalar>
scalars.usual = {}
for name, scalar in pairs(scalars.named) do
  scalars.usual[name] = not scalar.is_bits and scalar or nil
end

-- For params only.
---@type Scalar
scalars.bool = { name = "bool", size = 1, width = 1, class = "bool" }

---@param width integer
---@return integer
function scalars.mask(width)
  return -1 >> (64 - width)
end

-- The greatest value that a number's wire form holds. Compare it as unsigned.
---@param field Field
---@return integer
function scalars.capacity(field)
  local scalar = assert(field.scalar)
  local width = math.min(scalar.width, 7 * (field.padded or 10))
  return scalars.mask(scalar.class == "signed" and width - 1 or width)
end

-- The greatest value that a number may have.
---@param field Field
---@return integer
function scalars.max(field)
  return field.max or scalars.capacity(field)
end

-- The greatest length that bytes or a list may have.
---@param field Field
---@param form Field? Of its length, in the version that is meant.
---@return integer
function scalars.max_length(field, form)
  local length = field.length
  if length and length.how == "field" then
    local max, align = scalars.max(assert(form or length.field)), field.align or 1
    return field.nul and max > 0 and math.max(max - max % align - 1, 0) or max
  end
  return length and length.value or -1
end

-- The greatest value or length that all versions allow.
---@param f Field
---@return integer
function scalars.least_max(f)
  local least = -1
  for _, form in ipairs(f.forms or { f }) do
    local length = form.length and form.length.field
    for _, length_form in ipairs(length and length.forms or { length or form }) do
      local max = f.kind == "number" and scalars.max(form) or scalars.max_length(form, length_form)
      least = math.ult(max, least) and max or least
    end
  end
  return least
end

return scalars
