-- Parses TSDL into its outermost blocks, with every name of a type resolved.
local Scanner = require("gen.import.ctf.scanner")
local fault = require("gen.import.ctf.fault")
local types = require("gen.import.ctf.types")

local BLOCKS =
  { trace = true, env = true, clock = true, stream = true, event = true, callsite = true }
local MAX_WORDS = 16

---@class TsdlParser
---@field scan TsdlScanner
---@field named table<string, CtfType> By "struct x", "enum x", "variant x", or an alias's words.
---@field depth integer
local Parser = {}
Parser.__index = Parser

-- Parses entries up to a closing brace. The types that they name are unknown outside.
---@param parse_entry fun()
function Parser:braces(parse_entry)
  local outer = self.named
  self.named, self.depth = setmetatable({}, { __index = outer }), self.depth + 1
  if self.depth > types.MAX_DEPTH then
    fault(self.scan.line, "types nest deeper than the limit of %d", types.MAX_DEPTH)
  end
  self.scan:expect("{")
  while not self.scan:accept("}") do
    parse_entry()
  end
  self.named, self.depth = outer, self.depth - 1
end

-- A name, or several with dots between.
---@return string
function Parser:path()
  local parts = {}
  repeat
    table.insert(parts, self.scan:take("word"))
  until not self.scan:accept(".")
  return table.concat(parts, ".")
end

---@return integer
function Parser:signed_number()
  local is_negative = not self.scan:accept("+") and self.scan:accept("-")
  return (is_negative and -1 or 1) * self.scan:take("number")
end

---@return integer|string
function Parser:value()
  local kind = self.scan.kind
  return kind == "string" and self.scan:advance()
    or kind == "word" and self:path()
    or self:signed_number()
end

---@param kind string
---@return CtfBlock
function Parser:block(kind)
  local scan = self.scan
  local block = { kind = kind, line = scan.line, values = {}, types = {} }
  self:braces(function()
    if self:definition() then
      return
    end
    local line, key = scan.line, self:path()
    if block.values[key] or block.types[key] then
      fault(line, '"%s" is given twice', key)
    elseif scan:accept(":=") then
      block.types[key] = self:type()
    else
      scan:expect("=")
      block.values[key] = self:value()
    end
    scan:expect(";")
  end)
  return block
end

---@param name string
---@return CtfType
function Parser:find(name)
  return self.named[name] or fault(self.scan.line, 'no type is called "%s"', name)
end

-- The words of an alias, such as `unsigned long *`.
---@return string[]
function Parser:words()
  local scan, words = self.scan, {}
  while (scan.kind == "word" or scan:is("*")) and #words < MAX_WORDS do
    local word = scan:advance()
    words[#words + 1] = word ~= "const" and word or nil
  end
  return words[1] and words or scan:unexpected("a type")
end

-- `name[3][length]`: the name, and the type with those dimensions.
---@param type CtfType
---@param name string? If it is read already.
---@return CtfField
function Parser:declarator(type, name)
  local scan, line, counts = self.scan, self.scan.line, {}
  name = name or scan:take("word")
  while scan:accept("[") do
    table.insert(counts, scan.kind == "number" and scan:advance() or self:path())
    scan:expect("]")
  end
  for i = #counts, 1, -1 do
    type = types.array(line, type, counts[i])
  end
  return { name = name, type = type, line = line }
end

-- A type and the fields that have it, up to the semicolon.
---@param fields CtfField[]
function Parser:declaration(fields)
  local scan, type, name = self.scan, self:spelt_type(), nil
  if not type then
    local words = self:words()
    name = #words > 1 and table.remove(words) or nil
    type = self:find(table.concat(words, " "))
  end
  if name or not scan:is(";") then
    repeat
      fields[#fields + 1], name = self:declarator(type, name), nil
    until not scan:accept(",")
  end
  scan:expect(";")
end

---@return CtfField[]
function Parser:fields()
  local fields = {}
  self:braces(function()
    if not self:definition(true) then
      self:declaration(fields)
    end
  end)
  return fields
end

-- Each parses what follows its keyword and the name after that, if any. Nil means that the type
-- has no body here, and is the one of that name.
---@type table<string, fun(parser: TsdlParser, name: string?): CtfType?>
local NAMED = {}

function NAMED.struct(parser)
  local scan, line, align = parser.scan, parser.scan.line, 1
  if not scan:is("{") then
    return nil
  end
  local fields = parser:fields()
  if scan:accept("align") then
    scan:expect("(")
    align = scan:take("number")
    scan:expect(")")
  end
  return types.compound("struct", line, fields, align)
end

function NAMED.variant(parser, name)
  local scan, line, tag = parser.scan, parser.scan.line, nil
  if scan:accept("<") then
    tag = parser:path()
    scan:expect(">")
  end
  local variant = (scan:is("{") or not name) and types.compound("variant", line, parser:fields(), 1)
  return (variant or tag) and types.with(variant or parser:find("variant " .. name), { tag = tag })
    or nil
end

function NAMED.enum(parser, name)
  local scan, line, labels, low = parser.scan, parser.scan.line, {}, 0
  if not scan:is(":") and not scan:is("{") then
    return nil
  end
  local container = scan:accept(":") and parser:type() or parser:find("int")
  if container.kind ~= "integer" then
    fault(line, "an enum is stored in an integer")
  end
  parser:braces(function()
    local label = scan.kind == "string" and scan:advance() or scan:take("word")
    low = scan:accept("=") and parser:signed_number() or low
    local high = scan:accept("...") and parser:signed_number() or low
    labels[#labels + 1], low = { name = label, low = low, high = high }, high + 1
    if not scan:is("}") then
      scan:expect(",")
    end
  end)
  return types.with(container, { labels = labels, name = name })
end

-- A type that starts with a keyword, or nil.
---@return CtfType?
function Parser:spelt_type()
  local scan = self.scan
  scan:accept("const")
  local keyword = scan.kind == "word" and scan.value
  if keyword == "integer" or keyword == "floating_point" or keyword == "string" then
    scan:advance()
    return types[keyword]((scan:is("{") or keyword ~= "string") and self:block(keyword))
  elseif not NAMED[keyword] then
    return nil
  end
  scan:advance()
  self.depth = self.depth + (keyword == "enum" and 1 or 0)
  if self.depth > types.MAX_DEPTH then
    fault(scan.line, "types nest deeper than the limit of %d", types.MAX_DEPTH)
  end
  local name = scan.kind == "word" and scan:advance() or nil
  local type = NAMED[keyword](self, name)
  self.depth = self.depth - (keyword == "enum" and 1 or 0)
  if type and name then
    self.named[keyword .. " " .. name] = type
  end
  return type or name and self:find(keyword .. " " .. name) or scan:unexpected("a name or '{'")
end

---@return CtfType
function Parser:type()
  return self:spelt_type() or self:find(table.concat(self:words(), " "))
end

-- Parses a statement that only names types, if one is next.
---@param is_among_fields boolean? There, `struct` and its like start a field.
---@return boolean
function Parser:definition(is_among_fields)
  local scan = self.scan
  if scan:accept("typedef") then
    local aliases = {}
    self:declaration(aliases)
    for _, alias in ipairs(aliases) do
      self.named[alias.name] = alias.type
    end
    return true
  elseif scan:accept("typealias") then
    local type = self:type()
    type = scan:is("[") and self:declarator(type, "").type or type
    scan:expect(":=")
    repeat
      self.named[table.concat(self:words(), " ")] = type
    until not scan:accept(",")
  elseif is_among_fields or scan.kind ~= "word" or not NAMED[scan.value] then
    return false
  end
  while not scan:accept(";") do
    local _ = self:spelt_type() or scan:unexpected("';'")
  end
  return true
end

-- Gives the blocks of each kind, in their order.
---@param text string
---@return table<string, CtfBlock[]>
local function parse(text)
  local self = setmetatable({ scan = Scanner.new(text), named = {}, depth = 0 }, Parser)
  local scan, blocks = self.scan, {}
  for kind in pairs(BLOCKS) do
    blocks[kind] = {}
  end
  while scan.kind ~= "end" do
    if scan.kind == "word" and BLOCKS[scan.value] then
      local block = self:block(scan:advance())
      table.insert(blocks[block.kind], block)
      scan:expect(";")
    elseif not self:definition() then
      scan:unexpected("a declaration of CTF 1.8, such as `trace` or `typealias`")
    end
  end
  return blocks
end

return parse
