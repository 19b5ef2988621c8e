-- Parses the data-only part of Lua that specs are written in: calls, tables, names and literals.
-- A spec is never run, so it cannot loop or reach a file, and every node knows its line.
local arrays = require("gen.arrays")

---@class Node
---@field kind "string"|"integer"|"boolean"|"name"|"call"|"table"
---@field at Place
---@field value any For a literal.
---@field name string For a name or a call.
---@field args Node[] For a call. `f "a" { b }` has two.
---@field items Node[] For a table: its positional entries.
---@field keys string[] For a table: its keys, in order.
---@field fields table<string, Node>

---@class Scanner
---@field text string
---@field file string
---@field position integer
---@field line integer
---@field depth integer

local MAX_DEPTH = 40

local CODE_WORDS = arrays.set_of_words([[
  and break do else elseif end for function goto if in local nil not or repeat return then until while
]])

-- Abandons the file. `parse` catches this.
---@param s Scanner
---@param message string
---@param hint string?
local function fail(s, message, hint)
  error({ at = { file = s.file, line = s.line }, message = message, hint = hint })
end

-- Consumes what an anchored pattern matches.
---@param s Scanner
---@param pattern string
---@return string?
local function take(s, pattern)
  local text = s.text:match(pattern, s.position)
  if text then
    s.position = s.position + #text
    s.line = s.line + select(2, text:gsub("\n", ""))
  end
  return text
end

-- Skips space and comments, and returns the next character.
---@param s Scanner
---@return string
local function peek(s)
  while take(s, "^%s*") and take(s, "^%-%-") do
    local level = s.text:match("^%[(=*)%[", s.position)
    if not take(s, level and "^.-%]" .. level .. "%]" or "^[^\n]*") then
      fail(s, "this comment never ends")
    end
  end
  return s.text:sub(s.position, s.position)
end

---@param s Scanner
---@param wanted string
local function unexpected(s, wanted)
  local found = peek(s)
  local hint = found:find("[-+*/%%^.<>~&|#]")
      and "a spec is data: it has no arithmetic or other operators"
    or nil
  fail(
    s,
    ("expected %s, but %s"):format(
      wanted,
      found == "" and "the file ends" or ("found '%s'"):format(found)
    ),
    hint
  )
end

---@param s Scanner
---@return string
local function parse_string(s)
  local start, quote = s.position, assert(take(s, "^."))
  while take(s, "^[^\\\n" .. quote .. "]*") and not take(s, "^" .. quote) do
    if not take(s, "^\\[^\n]") then
      fail(s, "this string has no closing quote")
    end
  end
  -- The text is exactly one string literal, so Lua itself can undo the escapes.
  local literal = load("return " .. s.text:sub(start, s.position - 1), "string", "t", {})
  if not literal then
    fail(s, "this string has a malformed escape")
  end
  return assert(literal)()
end

---@param s Scanner
---@return integer
local function parse_integer(s)
  local text = assert(take(s, "^%-?[%w_.]+"))
  local value = tonumber(text)
  -- A rate such as 19.2e6 is a whole number, and exact if a double holds all its digits.
  if text:find("^[%d.]+[eE]%d+$") and value and value < 2 ^ 53 then
    value = math.tointeger(value)
  end
  if math.type(value) ~= "integer" or #(text:match("[xX]0*(.*)") or "") > 16 then
    fail(
      s,
      text .. " is not a 64-bit integer",
      text:find("^%d+$") and "write a number of 2^63 or more in hexadecimal" or nil
    )
  end
  return value --[[@as integer]]
end

---@type fun(s: Scanner): Node
local parse_value

-- Parses entries and their separators, up to the closing character.
---@param s Scanner
---@param closer string
---@param parse_entry fun()
local function parse_entries(s, closer, parse_entry)
  local opened = s.line
  take(s, "^.")
  while peek(s) ~= closer do
    parse_entry()
    if peek(s) ~= closer and not take(s, "^[,;]") then
      unexpected(s, ("',' or the '%s' that closes line %d"):format(closer, opened))
    end
  end
  take(s, "^.")
end

---@param s Scanner
---@param node Node
local function parse_table(s, node)
  node.kind, node.items, node.keys, node.fields = "table", {}, {}, {}
  parse_entries(s, "}", function()
    local key = s.text:match("^([%a_][%w_]*)%s*=[^=]", s.position)
      or s.text:match('^%[%s*"([%w_.]+)"%s*%]%s*=[^=]', s.position)
    if not key then
      return table.insert(node.items, parse_value(s))
    elseif node.fields[key] then
      fail(s, ('"%s" is given twice'):format(key))
    end
    take(s, "^[^=]*=")
    table.insert(node.keys, key)
    node.fields[key] = parse_value(s)
  end)
end

-- A name, and all the arguments that follow it.
---@param s Scanner
---@param node Node
local function parse_name(s, node)
  node.kind, node.name, node.args = "name", assert(take(s, "^[%w_]+")), {}
  if CODE_WORDS[node.name] then
    fail(
      s,
      ('"%s" has no place in a spec'):format(node.name),
      "a spec is data: declarations, tables and literals"
    )
  elseif node.name == "true" or node.name == "false" then
    node.kind, node.value = "boolean", node.name == "true"
    return
  end
  local function parse_argument()
    table.insert(node.args, parse_value(s))
  end
  while peek(s):find("[({\"']") do
    node.kind = "call"
    if peek(s) == "(" then
      parse_entries(s, ")", parse_argument)
    else
      parse_argument()
    end
  end
end

function parse_value(s)
  local first = peek(s)
  ---@type table A node has only the members of its kind.
  local node = { at = { file = s.file, line = s.line } }
  s.depth = s.depth + 1
  if s.depth > MAX_DEPTH then
    fail(s, ("tables and calls nest deeper than the limit of %d"):format(MAX_DEPTH))
  elseif first == "{" then
    parse_table(s, node)
  elseif first:find("[\"']") then
    node.kind, node.value = "string", parse_string(s)
  elseif s.text:find("^%-?%d", s.position) then
    node.kind, node.value = "integer", parse_integer(s)
  elseif first:find("[%a_]") then
    parse_name(s, node)
  else
    unexpected(s, "a value")
  end
  s.depth = s.depth - 1
  return node
end

-- The declarations of one file. A syntax error is reported, and gives nil.
---@param text string
---@param file string
---@param report Report
---@return Node[]?
local function parse(text, file, report)
  local s = { text = text, file = file, position = 1, line = 1, depth = 0 }
  local declarations = {}
  local ok, fault = pcall(function()
    take(s, "^\xef\xbb\xbf")
    if take(s, "^[\xfe\xff][\xfe\xff]") then
      fail(s, "the file is UTF-16", "save it as UTF-8")
    end
    while peek(s) ~= "" do
      local node = not take(s, "^;") and parse_value(s)
      if node and node.kind ~= "call" then
        s.line = node.at.line
        fail(
          s,
          "expected a declaration",
          'a spec is a list of declarations such as record "Name" { ... }'
        )
      end
      declarations[#declarations + 1] = node or nil
    end
  end)
  if ok then
    return declarations
  elseif type(fault) ~= "table" then
    error(fault, 0)
  end
  return report:add(fault.at, fault.message, fault.hint)
end

return parse
