-- Finds what a program that uses one spec's C would miss in the other's. It reads the public headers
-- that the two generate, so it knows of every name that they declare.
local emit_folder = require("gen.emit.folder")

---@class Break
---@field name string
---@field text string

---@class Declared
---@field name string
---@field owner string? A member's struct.
---@field type string? Of a member.
---@field parameters { name: string, type: string }[]? Of a function.

---@param text string "const uint8_t *name[4]"
---@return { name: string, type: string }
local function declarator(text)
  local type, name, extent = text:match("^%s*(.-)([%w_]+)%s*(%b[])%s*$")
  if not name then
    type, name = text:match("^%s*(.-)([%w_]*)%s*$")
  end
  return { name = name, type = type:gsub("%s+", " "):gsub(" $", "") .. (extent and "[]" or "") }
end

-- What a header declares, in its order.
---@param text string
---@param list Declared[]
local function add_declared(text, list)
  text = text:gsub("/%* The rest of this header serves generated code%..*", "")
  text = text:gsub("/%* The rest is private%..-\n}", "}"):gsub("/%*.-%*/", ""):gsub("\\\n", "")
  for name in text:gmatch("#define (TML_[%w_]+)") do
    table.insert(list, { name = name })
  end
  text = text:gsub("#[^\n]*", "")
  for body in text:gmatch("enum[%w_ ]*(%b{})") do
    for name in body:gmatch("[{,]%s*([%w_]+)") do
      table.insert(list, { name = name })
    end
  end
  for body, owner in text:gmatch("typedef %w+ [%w_]+ (%b{}) ([%w_]+);") do
    table.insert(list, { name = owner })
    for line in body:gmatch("([^{};]*[%w_%]]);") do
      local member = declarator(line)
      table.insert(list, { name = owner .. "." .. member.name, owner = owner, type = member.type })
    end
  end
  text = text:gsub("%b{}", ";")
  for name in text:gmatch("extern [^;(]-([%w_]+)[%[%]%d]*;") do
    table.insert(list, { name = name })
  end
  for name, parameters in text:gmatch("(tml_[%w_]+)(%b())") do
    local declared = { name = name, parameters = {} }
    for parameter in parameters:sub(2, -2):gmatch("[^,]+") do
      table.insert(declared.parameters, declarator(parameter))
    end
    table.insert(list, declared)
  end
end

---@param format Format
---@return Declared[]
local function declared_by(format)
  local list = {}
  for _, file in ipairs(emit_folder(format)) do
    if file.name:find("%.h$") and file.text:find("\nTML_BEGIN_PUBLIC") then
      add_declared(file.text, list)
    end
  end
  return list
end

-- Whether a type holds every value of another.
---@param new string
---@param old string
---@return boolean
local function holds(new, old)
  local old_sign, old_width = old:match("^(u?)int(%d+)_t$")
  local new_sign, new_width = new:match("^(u?)int(%d+)_t$")
  if old_width and new_width and (new_sign == old_sign or new_sign == "") then
    return new == old or tonumber(new_width) > tonumber(old_width)
  end
  return new == old or old == "float" and new == "double"
end

---@param declared Declared
---@return string
local function signature(declared)
  local parts = {}
  for i, parameter in ipairs(declared.parameters) do
    parts[i] = parameter.type .. (parameter.type:find("%*$") and "" or " ") .. parameter.name
  end
  return "(" .. table.concat(parts, ", ") .. ")"
end

-- A parameter may be widened or renamed. One that has moved would compile, and get another's value.
---@param old Declared
---@param new Declared
---@return boolean
local function takes_the_same(old, new)
  local places = {}
  for i, parameter in ipairs(new.parameters) do
    places[parameter.name] = i
  end
  for i, parameter in ipairs(old.parameters) do
    if
      not new.parameters[i]
      or not holds(new.parameters[i].type, parameter.type)
      or (places[parameter.name] or i) ~= i
    then
      return false
    end
  end
  return #old.parameters == #new.parameters
end

---@param old Format
---@param new Format
---@return Break[]
local function compare_api(old, new)
  local breaks, news, is_seen = {}, {}, {}
  for _, declared in ipairs(declared_by(new)) do
    news[declared.name] = not declared.parameters and news[declared.name] or declared
  end
  for _, was in ipairs(declared_by(old)) do
    local is, text = news[was.name], nil
    if not is then
      text = (not was.owner or news[was.owner]) and "is gone" or nil
    elseif was.type and not holds(is.type, was.type) then
      text = ("changes from %s to %s"):format(was.type, is.type)
    elseif was.parameters and is.parameters and not takes_the_same(was, is) then
      text = ("took %s, and now takes %s"):format(signature(was), signature(is))
    end
    if text and not is_seen[was.name] then
      is_seen[was.name], breaks[#breaks + 1] = true, { name = was.name, text = text }
    end
  end
  return breaks
end

return compare_api
