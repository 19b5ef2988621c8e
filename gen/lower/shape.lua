-- Reads a parsed table against a schema, so that a misspelt or mistyped key is a fault, never nil.
local Report = require("gen.report")

local shape = {}

local MAX_NAME = 48

-- Whether text is UTF-8, with nothing that breaks a line or turns the direction of writing.
---@param text string
---@return boolean
function shape.is_line(text)
  return utf8.len(text) ~= nil
    and not text:find("%c")
    and not text:find("\xe2\x80[\xa8-\xae]")
    and not text:find("\xe2\x81[\xa6-\xa9]")
end

-- What each kind of value must be, and the test of it. A schema may also give a list of strings
-- to choose from, or "node" for a value that the caller reads itself.
---@type table<string, [string, fun(node: Node): any]>
local KINDS = {
  boolean = {
    "true or false",
    function(node)
      return node.kind == "boolean"
    end,
  },
  integer = {
    "an integer",
    function(node)
      return node.kind == "integer"
    end,
  },
  string = {
    "a string",
    function(node)
      return node.kind == "string"
    end,
  },
  table = {
    "a table",
    function(node)
      return node.kind == "table"
    end,
  },
  node = {
    "",
    function()
      return true
    end,
  },
  count = {
    "an integer from 1 to 65536",
    function(node)
      return node.kind == "integer" and node.value >= 1 and node.value <= 65536
    end,
  },
  line = {
    "one line of UTF-8 text",
    function(node)
      return node.kind == "string" and shape.is_line(node.value)
    end,
  },
  name = {
    ("a name in quotes: a letter, then letters, digits and inner underscores, %d at most"):format(
      MAX_NAME
    ),
    function(node)
      return node.kind == "string"
        and #node.value <= MAX_NAME
        and node.value:find("^%a[%w_]*$")
        and not node.value:find("_$")
        and not node.value:find("__")
    end,
  },
}

---@alias Kind string|string[]

-- A node's value if it is of this kind; otherwise a fault, and nil.
---@param report Report
---@param node Node
---@param kind Kind
---@param what string
---@return any
function shape.value(report, node, kind, what)
  if type(kind) == "table" then
    local choices = {}
    for _, choice in ipairs(kind) do
      choices[choice] = true
    end
    if node.kind == "string" and choices[node.value] then
      return node.value
    end
    return report:add(
      node.at,
      what .. " is not one of its choices, in quotes",
      Report.suggest(tostring(node.value or node.name), choices)
    )
  elseif not KINDS[kind][2](node) then
    return report:add(node.at, ("%s must be %s"):format(what, KINDS[kind][1]))
  elseif kind == "node" or kind == "table" then
    return node
  end
  return node.value
end

-- The keyed entries of a table, as plain values.
---@param report Report
---@param node Node
---@param schema table<string, Kind>
---@param what string
---@return table<string, any>
function shape.options(report, node, schema, what)
  local options = {}
  for _, key in ipairs(node.keys) do
    local value = node.fields[key]
    if schema[key] then
      options[key] = shape.value(report, value, schema[key], ('"%s"'):format(key))
    else
      report:add(value.at, ('%s has no option "%s"'):format(what, key), Report.suggest(key, schema))
    end
  end
  return options
end

-- The positional entries of a table that should have no keys.
---@param report Report
---@param node Node?
---@param what string
---@return Node[]
function shape.items(report, node, what)
  if not node or not shape.value(report, node, "table", what) then
    return {}
  end
  shape.options(report, node, {}, what)
  return node.items
end

-- Faults the entries of a table past the first `count`.
---@param report Report
---@param node Node
---@param count integer
function shape.no_more_items(report, node, count)
  if node.items[count + 1] then
    report:add(
      node.items[count + 1].at,
      "this entry has no meaning here",
      "an option is written as name = value"
    )
  end
end

-- The union of schemas, or of any tables. A later one's entry replaces an earlier one's.
---@param ... table<string, any>
---@return table<string, any>
function shape.schema(...)
  local all = {}
  for _, schema in ipairs({ ... }) do
    for key, kind in pairs(schema) do
      all[key] = kind
    end
  end
  return all
end

-- Whether a node is this bare word, such as `rest`.
---@param node Node?
---@param word string
---@return boolean
function shape.is_word(node, word)
  return node ~= nil and node.kind == "name" and node.name == word
end

-- Whether a node is a call of this function, such as `array(u8)`.
---@param node Node?
---@param name string
---@return boolean
function shape.is_call(node, name)
  return node ~= nil and node.kind == "call" and node.name == name
end

-- The entry that a node names; otherwise a fault, and nil.
---@generic T
---@param report Report
---@param node Node
---@param named table<string, T>
---@param what string
---@return T?
function shape.find(report, node, named, what)
  local name = shape.value(report, node, "name", "the name of a " .. what)
  if name and not named[name] then
    report:no_such(node.at, what, name, named)
  end
  return named[name]
end

-- A word as if the spec had it in quotes.
---@param word string
---@param at Place
---@return Node
function shape.quoted(word, at)
  ---@type table A node has only the members of its kind.
  local node = { kind = "string", value = word, at = at }
  return node
end

-- `name("field", ...)`, as if the spec had it.
---@param name string
---@param field string
---@param at Place
---@param ... Node
---@return Node
function shape.call(name, field, at, ...)
  ---@type table
  local node = { kind = "call", name = name, args = { shape.quoted(field, at), ... }, at = at }
  return node
end

return shape
