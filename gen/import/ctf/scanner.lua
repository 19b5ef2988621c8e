-- Splits TSDL, the language of CTF's metadata, into tokens. They are those of C.
local fault = require("gen.import.ctf.fault")

-- It holds the next token.
---@class TsdlScanner
---@field text string
---@field position integer
---@field line integer
---@field kind "word"|"number"|"string"|"mark"|"end"
---@field value any
local Scanner = {}
Scanner.__index = Scanner

local MAX_TOKEN = 4096
local ESCAPES = { a = "\a", b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", v = "\v" }

---@param text string
---@return TsdlScanner
function Scanner.new(text)
  local self = setmetatable({ text = text, position = 1, line = 1 }, Scanner)
  self:advance()
  return self
end

-- Some tracers end their metadata with a NUL.
function Scanner:skip_space()
  local text, at = self.text, self.position
  while true do
    at = text:find("[^ \t\r\f\v\0]", at) or #text + 1
    local pair = text:sub(at, at + 1)
    if pair:byte() == 10 then
      at, self.line = at + 1, self.line + 1
    elseif pair == "//" then
      at = text:find("\n", at, true) or #text + 1
    elseif pair == "/*" then
      local close = text:find("*/", at + 2, true) or fault(self.line, "this comment never ends")
      at, self.line = close + 2, self.line + select(2, text:sub(at, close):gsub("\n", ""))
    else
      self.position = at
      return
    end
  end
end

-- Numbers from 2^63 on come out negative, with the same 64 bits.
---@param line integer
---@param word string
---@return integer
local function number_of(line, word)
  local plain, value = word:lower():match("^(.-)[ul]?[ul]?[ul]?$"), 0
  local base = plain:find("^0x%x+$") and 16
    or plain:find("^0[0-7]*$") and 8
    or plain:find("^[1-9]%d*$") and 10
    or fault(line, "%s is no integer", word)
  local most = (-1 >> 1) // (base // 2)
  for digit in plain:sub(base == 16 and 3 or 1):gmatch(".") do
    local next_value = value * base + tonumber(digit, base)
    if math.ult(most, value) or math.ult(next_value, value * base) then
      fault(line, "%s does not fit in 64 bits", word)
    end
    value = next_value
  end
  return value
end

-- What the escape after a backslash stands for, and its length.
---@param text string
---@param at integer
---@return string, integer
local function unescape(text, at)
  local octal, hex = text:match("^[0-7][0-7]?[0-7]?", at), text:match("^[xX](%x%x?)", at)
  local wide = text:match("^u(%x%x%x%x)", at) or text:match("^U(00%x%x%x%x%x%x)", at)
  if octal or hex then
    return string.char(tonumber(octal or hex, octal and 8 or 16) & 255),
      octal and #octal or #hex + 1
  elseif wide then
    return utf8.char(tonumber(wide, 16)), #wide + 1
  end
  local letter = text:sub(at, at)
  return ESCAPES[letter] or letter, 1
end

---@param quote string
---@return string
function Scanner:scan_string(quote)
  local text, at, parts = self.text, self.position + 1, {}
  while true do
    local stop = text:find("[\\\n" .. quote .. "]", at)
    if not stop or text:find("^\\?\n", stop) then
      return fault(self.line, "this string has no closing quote")
    end
    table.insert(parts, text:sub(at, stop - 1))
    if text:sub(stop, stop) == quote or stop - self.position > MAX_TOKEN then
      self.position = stop + 1
      return table.concat(parts)
    end
    local letter, size = unescape(text, stop + 1)
    parts[#parts + 1], at = letter, stop + 1 + size
  end
end

-- Returns the token's value, and moves to the next.
---@return any
function Scanner:advance()
  local passed = self.value
  self:skip_space()
  local text, start = self.text, self.position
  local word = text:match("^[%w_]+", start)
  local mark = not word and (text:match("^%.%.%.", start) or text:match("^:?=", start))
    or text:sub(start, start)
  self.position = start + #(word or mark)
  if word then
    self.kind, self.value = word:find("^%d") and "number" or "word", word
  elseif mark == '"' or mark == "'" then
    self.position = start
    self.kind, self.value = "string", self:scan_string(mark)
  else
    self.kind, self.value = mark == "" and "end" or "mark", mark
  end
  if self.position - start > MAX_TOKEN then
    fault(self.line, "a name or a string is longer than the limit of %d bytes", MAX_TOKEN)
  elseif self.kind == "number" then
    self.value = number_of(self.line, self.value)
  end
  return passed
end

-- Whether the token is this word or mark.
---@param token string
---@return boolean
function Scanner:is(token)
  return self.value == token and self.kind ~= "string"
end

---@param token string
---@return boolean
function Scanner:accept(token)
  local is_there = self:is(token)
  if is_there then
    self:advance()
  end
  return is_there
end

---@param wanted string
function Scanner:unexpected(wanted)
  local found = self.kind == "end" and "the metadata ends" or ("found '%s'"):format(self.value)
  fault(self.line, "expected %s, but %s", wanted, found)
end

---@param token string
function Scanner:expect(token)
  if not self:accept(token) then
    self:unexpected(("'%s'"):format(token))
  end
end

---@param kind "word"|"number"
---@return any
function Scanner:take(kind)
  if self.kind ~= kind then
    self:unexpected(kind == "word" and "a name" or "a number")
  end
  return self:advance()
end

return Scanner
