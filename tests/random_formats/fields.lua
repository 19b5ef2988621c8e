-- Random fields. Each has its entry in a spec, and makes and encodes its values without the generator.
-- All that is private has the word "secret" in it, or is an address that `is_private_in` finds.
local fields = {}

local ADDRESS = 0x5ec2e75ec2e700

function fields.pick(choices)
  return choices[math.random(#choices)]
end
local pick = fields.pick

function fields.uleb(number)
  local low = number & 127
  return low == number and string.char(low) or string.char(low | 128) .. fields.uleb(number >> 7)
end

local PACKING = { u8 = "I1", u16 = "I2", u32 = "I4", u64 = "I8", u16be = ">I2", u32be = ">I4" }
PACKING.u64be, PACKING.i16, PACKING.i32be = ">I8", "i2", ">i4"

-- The trace's byte order, as string.pack writes it.
fields.order = "<"

function fields.encode(type, number)
  if PACKING[type] then
    return (fields.order .. PACKING[type]):pack(number)
  end
  return fields.uleb(type == "zigzag" and number << 1 ~ -(number >> 63) or number)
end

function fields.is_private_in(bytes)
  for _, mark in ipairs({
    "secret",
    "\x5e\xc2\xe7\x5e\xc2",
    "\xc2\x5e\xe7\xc2\x5e",
    fields.uleb(ADDRESS):sub(3, 7),
  }) do
    if bytes:find(mark, 1, true) then
      return true
    end
  end
  return false
end

function fields.number(name, types, options, make)
  local type = pick(types)
  return {
    name = name,
    type = type,
    entry = ('{ "%s", %s%s }'):format(name, type, options or ""),
    make = make or function()
      return math.random(0, 255)
    end,
    write = function(value)
      return fields.encode(type, value)
    end,
  }
end

function fields.enum(name, enum, values)
  local f = fields.number(name, { "u8", "uleb", "u16be" }, (', enum = "%s"'):format(enum))
  local write, numbers = f.write, {}
  for number, value in ipairs(values) do
    numbers[value] = number
  end
  function f.make()
    return pick(values)
  end
  function f.write(value)
    return write(numbers[value])
  end
  return f
end

function fields.address(name)
  local f = fields.number(name, { "u64", "u64be", "uleb" }, ', holds = "address"', function()
    return ADDRESS + math.random(8)
  end)
  f.is_private, f.is_address = true, true
  return f
end

-- An entry, with $ for the name and @ for the options, and how text is written in it.
local SPELLINGS = {
  { '{ "$", bytes, nul = true@ }', "z" },
  { '{ "$_size", u8 }, { "$", bytes, len = "$_size"@ }', "s1" },
  { '{ "$_size", u16be }, { "$", bytes, len = "$_size"@ }', ">s2" },
  { '{ "$", bytes, len = 20, nul = true@ }', "c20", leaves_stale_bytes = true },
  { '{ "$", bytes, len = 20, means = "text"@ }', "c20", leaves_stale_bytes = true },
}
local INTERNED = { '{ "$", uleb, index = "strings"@ }' }

function fields.text(format, name, holds)
  local spelling = format.interns and math.random(3) > 1 and INTERNED or pick(SPELLINGS)
  local options = holds and (', holds = "%s"'):format(holds) or ""
  return {
    name = name,
    entry = spelling[1]:gsub("%$", name):gsub("@", options),
    is_private = holds ~= "label",
    make = function()
      return (holds == "label" and "label" or "secret") .. pick({ "", "-a", "-b", ' "c"', "-é" })
    end,
    write = function(value, writer)
      if spelling == INTERNED then
        return fields.uleb(writer:id_of("String", value))
      end
      return spelling[2]:pack(spelling.leaves_stale_bytes and value .. "\0secret" or value)
    end,
  }
end

-- An array of the group "call", whose fields are given, or else of addresses.
function fields.stack(call)
  local address = fields.address("pc")
  local array = call and 'array "call"' or ('array(%s), holds = "address"'):format(address.type)
  return {
    name = "stack",
    entry = ('{ "depth", u8 }, { "stack", %s, count = "depth" }'):format(array),
    is_private = true,
    make = function()
      local items = {}
      for i = 1, math.random(3) do
        items[i] = call and fields.values(call) or address.make()
      end
      return items
    end,
    write = function(items, writer)
      local bytes = string.char(#items)
      for _, item in ipairs(items) do
        bytes = bytes .. (call and fields.write(call, item, writer) or address.write(item))
      end
      return bytes
    end,
  }
end

local EXTRAS = {
  function(_, name)
    return fields.number(name, { "u8", "u16", "u32be", "u64", "uleb" })
  end,
  function(_, name)
    return fields.number(name, { "i16", "i32be", "zigzag" }, nil, function()
      return math.random(-300, 300)
    end)
  end,
  function(_, name)
    return fields.enum(name, "colour", { "Red", "Green" })
  end,
  function(_, name)
    return fields.address(name)
  end,
  function(format, name)
    local forms = {
      fields.number(name, { "u8", "u16be" }, ", before = 2"),
      fields.number(name, { "u32", "uleb" }, ", since = 2"),
    }
    forms[format.version].entry = forms[1].entry .. ", " .. forms[2].entry
    return forms[format.version]
  end,
  function(format, name)
    return fields.text(format, name, pick({ "label", "user", "path", "command", false }))
  end,
}

local function with_default(format, name)
  local f = fields.number(name, { "u16" }, ", since = 2, default = 7", function()
    return format.version == 1 and 7 or math.random(999)
  end)
  function f.write(value)
    return format.version == 1 and "" or fields.encode("u16", value)
  end
  return f
end

-- Adds fields that no member takes. One may be present only for a value of the one before it.
function fields.add_extras(format, list)
  for i = 1, math.random(0, 2) do
    table.insert(list, pick(EXTRAS)(format, "extra" .. i))
  end
  list[#list + 1] = math.random(5) == 1 and with_default(format, "late") or nil
  if math.random(4) == 1 then
    local f = pick(EXTRAS)(format, "if_red")
    f.entry, f.only_if = ('when(is("colour", "Red")) { %s }'):format(f.entry), { "colour", "Red" }
    table.insert(list, fields.enum("colour", "colour", { "Red", "Green" }))
    table.insert(list, f)
  end
  return list
end

function fields.entries(list)
  local entries = {}
  for i, f in ipairs(list) do
    entries[i] = f.entry .. ", "
  end
  return table.concat(entries)
end

-- Fills in the values that are not given.
function fields.values(list, given)
  local values = given or {}
  for _, f in ipairs(list) do
    if not f.only_if or values[f.only_if[1]] == f.only_if[2] then
      values[f.name] = values[f.name] or f.make()
    end
  end
  return values
end

function fields.write(list, values, writer)
  local bytes = ""
  for _, f in ipairs(list) do
    bytes = bytes .. (values[f.name] and f.write(values[f.name], writer) or "")
  end
  return bytes
end

return fields
