-- Prints a random valid spec. usage: lua5.4 random_spec.lua SEED
local state = assert(math.tointeger(tonumber(arg[1])), "usage: random_spec.lua SEED")

local function below(count)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % count
end

local function pick(choices)
  return choices[below(#choices) + 1]
end

local UNSIGNED = { "u8", "u16", "u32", "u64", "u16be", "u32be", "u64be", "uleb" }
local OTHERS = { "i8", "i16", "i32be", "i64", "zigzag", "f32", "f64be" }
local AWKWARD =
  { "int", "class", "in", "out", "r", "start", "word", "length", "params", "new", "item", "list" }

local groups, serial = {}, 0

local function new_name(scope)
  local name = below(4) == 0 and pick(AWKWARD)
  if not name or scope.taken[name] then
    serial = serial + 1
    name = "f" .. serial
  end
  scope.taken[name] = true
  return name
end

local function new_test(scope)
  local subject = below(3) > 0 and #scope.subjects > 0 and pick(scope.subjects)
    or pick({ "mask", "level" })
  if scope.tested[subject] then
    return nil
  end
  local test = pick({ "is", "isnt", "has", "lacks", "atleast", "below" })
  return ('%s("%s", %d)'):format(test, subject, 1 + below(3)), subject
end

local entries
local MAKERS = {
  function(scope, name)
    table.insert(scope.subjects, name)
    return ('{ "%s", %s%s }'):format(
      name,
      pick(UNSIGNED),
      pick({ "", "", ", max = 200", ', show = "hex"', ', enum = "e"' })
    )
  end,
  function(_, name)
    return ('{ "%s", %s%s }'):format(
      name,
      pick(OTHERS),
      pick({ "", ", since = 2", ", before = 3" })
    )
  end,
  function(_, name)
    return ('{ "%s", %s }'):format(
      name,
      pick({ "uleb, width = 4", "u16, is = 7", "u8, optional = true" })
    )
  end,
  function(_, name)
    return ('{ "%s", bytes, %s }'):format(
      name,
      pick({
        "nul = true",
        "nul = true, align = 4",
        "len = 3",
        "len = 5, nul = true",
        "len = 3, align = 4",
      })
    )
  end,
  function(scope, name)
    local length = new_name(scope)
    local options = pick({ "", ", align = 8", ", nul = true, align = 4", ', show = "line"' })
    return ('{ "%s", %s }, { "%s", bytes, len = "%s"%s }'):format(
      length,
      pick(UNSIGNED),
      name,
      length,
      options
    )
  end,
  function(scope, name)
    local count = new_name(scope)
    local item = #groups > 0 and below(2) == 0 and '"' .. pick(groups) .. '"'
      or pick(below(2) == 0 and UNSIGNED or OTHERS)
    return ('{ "%s", %s }, { "%s", array(%s), count = "%s" }'):format(
      count,
      pick(UNSIGNED),
      name,
      item,
      count
    )
  end,
  function(_, name)
    return ('{ "%s", array(%s), count = %s }'):format(
      name,
      pick(UNSIGNED),
      pick({ "1", "6", 'popcount "mask"' })
    )
  end,
  function(_, name)
    return ('{ "%s", %s }'):format(name, #groups > 0 and '"' .. pick(groups) .. '"' or "u8")
  end,
  function(scope, name)
    local width = 2 + below(6)
    table.insert(scope.subjects, name)
    return ('word(%s) { { "%s", 0, %d }, { "%s", %d, %d, signed = %s } }'):format(
      pick({ "u16", "u32be", "u64" }),
      name,
      width,
      new_name(scope),
      width + below(2),
      1 + below(7),
      below(2) == 0
    )
  end,
  function(scope, name)
    local test, subject = new_test(scope)
    if not test then
      return ('{ "%s", u8 }'):format(name)
    end
    local inner = {
      taken = scope.taken,
      subjects = { table.unpack(scope.subjects) },
      tested = setmetatable({ [subject] = true }, { __index = scope.tested }),
    }
    return ("when(%s) { %s }"):format(test, entries(inner, 1 + below(2)))
  end,
}

function entries(scope, count)
  local parts = {}
  for i = 1, count do
    parts[i] = pick(MAKERS)(scope, new_name(scope))
  end
  return table.concat(parts, ",\n  ")
end

local function new_scope()
  return { taken = {}, subjects = {}, tested = {} }
end

local function region_end(scope)
  return pick({
    "",
    (', { "%s", bytes, len = rest }'):format(new_name(scope)),
    (', { "%s", array(%s), count = rest }'):format(new_name(scope), pick(UNSIGNED)),
    (', when(more) { { "%s", u16 }, %s }'):format(new_name(scope), entries(scope, 1)),
  })
end

print(
  'format "t" { language = 1, versions = { 1, 2, 3 }, params = { { "mask", u64 }, { "level", u32 } } }'
)
print('enum "e" { A = 0, B = 1, C = 100 }')
for i = 1, below(3) do
  local scope = new_scope()
  local text = '{ "first", u8 }, ' .. entries(scope, 1 + below(2))
  if below(2) == 0 then
    text = ('{ "size", %s }, region { %s%s, len = "size" }'):format(
      pick({ "uleb", "u32" }),
      text,
      region_end(scope)
    )
  end
  print(('group "g%d" { standalone = true, %s }'):format(i, text))
  groups[i] = "g" .. i
end

local frame = 1 + below(4)
print(('frame "record" { %s }'):format(({
  '{ "type", uleb, tag = true }, body',
  '{ "type", u8, tag = true }, { "size", uleb }, region { body, len = "size" }, unknown = "keep"',
  'region { { "size", u32be }, { "type", u16, tag = true }, body, len = "size" }, unknown = "keep"',
  'region { word(u32) { { "type", 0, 5, tag = true }, { "size", 5, 20 } }, body, len = "size" }',
})[frame]))
for i = 1, 2 + below(3) do
  local scope = new_scope()
  local text = entries(scope, 1 + below(4))
  print(
    ('record "R%d" { type = %d, doc = "*/ x"%s,\n  %s%s }'):format(
      i,
      i,
      pick({ "", ", since = 2", ", before = 3" }),
      text,
      frame > 1 and region_end(scope) or ""
    )
  )
end
