-- Reads the JSON that tracemill prints, and writes values so that equal ones give equal text.
local json = {}

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

local function read_string(text, at)
  local parts = {}
  while true do
    local plain, mark, after = text:match('^([^"\\]*)(.)()', at)
    table.insert(parts, plain)
    if mark == '"' then
      return table.concat(parts), after
    end
    local code, letter = text:match("^u(%x%x%x%x)", after), text:sub(after, after)
    table.insert(parts, code and utf8.char(tonumber(code, 16)) or ESCAPES[letter] or letter)
    at = after + (code and 5 or 1)
  end
end

-- Returns a value, and the place after it. Null reads as false, and a fraction stays text.
---@return any, integer
local function read(text, at)
  local first, after = text:match("^%s*(.)()", at)
  if first == '"' then
    return read_string(text, after)
  elseif first ~= "{" and first ~= "[" then
    local word, stop = text:match("^([%w.+-]+)()", after - 1)
    return word:find("^%-?%d+$") and tonumber(word) or word ~= "null" and word, stop
  end
  local all = {}
  while not text:find("^%s*[%]}]", after) do
    local key = #all + 1 ---@type any
    if first == "{" then
      key, after = read(text, after)
      after = text:match("^%s*:()", after)
    end
    all[key], after = read(text, after)
    after = text:match("^%s*,?()", after)
  end
  return all, text:match("^%s*.()", after)
end

function json.read(text)
  return (read(text, 1))
end

function json.canonical(value)
  if type(value) ~= "table" then
    return ("%q"):format(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    table.insert(parts, key .. "=" .. json.canonical(item))
  end
  table.sort(parts)
  return "{" .. table.concat(parts, " ") .. "}"
end

return json
