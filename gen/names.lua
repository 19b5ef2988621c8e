-- The C name of everything in a spec.
local arrays = require("gen.arrays")

local names = {}

-- Keywords of C and C++, and lower-case macros that compilers and libc define.
local TAKEN = arrays.set_of_words([[
  alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char16_t char32_t
  char8_t class co_await co_return co_yield compl complex concept const const_cast consteval constexpr
  constinit continue decltype default delete do double dynamic_cast else enum errno explicit export
  extern false float for friend goto i386 if inline int int16_t int32_t int64_t int8_t linux long mips
  mutable namespace new noexcept noreturn not not_eq nullptr offsetof operator or or_eq private
  protected public register reinterpret_cast requires restrict return short si_addr si_pid si_status
  si_uid si_value signed size_t sizeof sparc st_atime st_ctime st_mtime static static_assert
  static_cast stderr stdin stdout struct sun switch template this thread_local throw true try typedef
  typeid typename typeof typeof_unqual uint16_t uint32_t uint64_t uint8_t union unix unsigned using
  virtual void volatile wchar_t while xor xor_eq
]])

-- What generated functions call their own variables, and the functions that they call.
local TAKEN_LOCALLY = arrays.set_of_words([[
  in out params r start outer_end trailer_end padded_end length used_length memset place first_place
  outer_origin own_params
]])

-- The members that generated structs have of their own.
names.OWN_MEMBERS = arrays.set_of_words("which tail verbatim spare extensions unknown")

-- "GCMarkBegin" gives "gc_mark_begin", and "MMAP2" gives "mmap2".
---@param name string
---@return string
function names.snake(name)
  return (
    name
      :gsub("([%l%d])(%u%l)", "%1_%2")
      :gsub("(%l)(%u)", "%1_%2")
      :gsub("(%u)(%u%l)", "%1_%2")
      :lower()
  )
end

-- "mark_begin" gives "MarkBegin".
---@param name string
---@return string
function names.camel(name)
  return (name:gsub("^%l", string.upper):gsub("_(%w)", string.upper))
end

-- A struct member. A spec's names never end in an underscore, so adding one clashes with none.
---@param name string
---@return string
function names.member(name)
  name = names.snake(name)
  return TAKEN[name] and name .. "_" or name
end

-- A local variable.
---@param name string
---@return string
function names.variable(name)
  local clashes = TAKEN_LOCALLY[name]
    or name:find("_at$")
    or name:find("^word%d*$")
    or name:find("^tml_")
    or name:find("^..code_")
    or name:find("^size_of_")
    or name:find("^fits_")
  return clashes and name .. "_" or names.member(name)
end

-- A public type or function.
---@param format Format
---@param name string
---@return string
function names.public(format, name)
  return ("tml_%s_%s"):format(format.name, names.snake(name))
end

-- A constant, from the words of its name.
---@param format Format
---@param ... string
---@return string
function names.constant(format, ...)
  local words = { ... }
  for i, word in ipairs(words) do
    words[i] = names.snake(word)
  end
  return ("tml_%s_%s"):format(format.name, table.concat(words, "_")):upper()
end

-- The narrowest C type that holds a scalar.
---@param scalar Scalar
---@return string
function names.scalar_type(scalar)
  if scalar.class == "bool" then
    return "bool"
  elseif scalar.class == "float" then
    return scalar.width == 32 and "float" or "double"
  end
  local width = 8
  while width < scalar.width do
    width = 2 * width
  end
  return (scalar.class == "signed" and "int%d_t" or "uint%d_t"):format(width)
end

---@param format Format
---@param unit Unit
---@return string
function names.unit_type(format, unit)
  return unit.scalar and names.scalar_type(unit.scalar) or names.public(format, unit.name)
end

-- The C type of a stored field.
---@param format Format
---@param field Field
---@return string
function names.field_type(format, field)
  if field.kind == "list" then
    return names.public(format, field.unit.name) .. "_list"
  elseif field.kind == "group" then
    return names.unit_type(format, field.unit)
  end
  return field.kind == "bytes" and "tml_bytes" or names.scalar_type(field.scalar)
end

-- A record's member of its frame's union.
---@param variant Variant
---@return string
function names.variant_member(variant)
  return variant.is_unknown and "unknown" or names.member(variant.name)
end

-- The way from a unit's struct to a stored field.
---@param field Field
---@return string
function names.path(field)
  local variant = field.variant
  if field.home == "variant" and variant and variant.unit.kind == "frame" then
    return names.variant_member(variant) .. "." .. names.member(field.name)
  end
  return names.member(field.name)
end

return names
