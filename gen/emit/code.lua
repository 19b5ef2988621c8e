-- C text. Emitters add whole fragments and ignore layout; one pass here indents and wraps them.

---@class Code
---@field lines string[]
local Code = {}
Code.__index = Code

local WIDTH = 100

---@return Code
function Code.new()
  return setmetatable({ lines = {} }, Code)
end

-- Fills the `${name}` holes of a fragment.
---@param fragment string
---@param holes table<string, string|integer>
---@return string
function Code.fill(fragment, holes)
  return (fragment:gsub("%${([%w_]+)}", function(name)
    return assert(holes[name], name)
  end))
end

-- Adds one line or several.
---@param fragment string
---@param holes table<string, string|integer>?
function Code:add(fragment, holes)
  local text = holes and Code.fill(fragment, holes) or fragment
  for line in (text:gsub("\n%s*$", "") .. "\n"):gmatch("[ ]*([^\n]*)\n") do
    table.insert(self.lines, line)
  end
end

-- Adds a fragment, and a blank line after it.
---@param fragment string
---@param holes table<string, string|integer>?
function Code:paragraph(fragment, holes)
  self:add(fragment, holes)
  self:add("")
end

-- Defines a constant array, unless it would be empty. Gives its count and its name, for an initialiser.
---@param type string
---@param name string
---@param items string[]
---@return string
function Code:array(type, name, items)
  if #items == 0 then
    return "0, NULL"
  end
  self:paragraph(
    ("static const %s %s[] = {\n%s,\n};"):format(type, name, table.concat(items, ",\n"))
  )
  return ("%d, %s"):format(#items, name)
end

-- A comment that no text can close, nest or turn into a trigraph.
---@param text string
---@return string
function Code.comment(text)
  local safe = text:gsub("%c", " "):gsub("%*/", "* /"):gsub("/%*", "/ *"):gsub("%?%f[^?]/", "? /")
  return "/* " .. safe .. " */"
end

-- A string literal of any bytes.
---@param bytes string
---@return string
function Code.string(bytes)
  local escaped = bytes
    :gsub("[^ -~]", function(byte)
      return ("\0%03o"):format(byte:byte())
    end)
    :gsub('[\\"?]', "\\%0")
    :gsub("%z", "\\")
  return '"' .. escaped .. '"'
end

-- An unsigned literal.
---@param value integer
---@return string
function Code.number(value)
  if math.ult(value, 1 << 31) then
    return (value > 1 << 20 and "0x%x" or "%d"):format(value)
  end
  return value == -1 and "UINT64_MAX" or ("UINT64_C(0x%x)"):format(value)
end

-- The same line with its strings and comments blanked, so that only its structure is left.
---@param line string
---@return string
function Code.skeleton(line)
  local parts, from = {}, 1
  while true do
    local start = line:find('["/]', from)
    if not start then
      return table.concat(parts) .. line:sub(from)
    end
    local stop = start
    if line:sub(start, start + 1) == "/*" then
      stop = select(2, line:find("*/", start + 2, true)) or #line
    elseif line:sub(start, start) == '"' then
      stop = line:gsub("\\.", "__"):find('"', start + 1, true) or #line
    end
    table.insert(parts, line:sub(from, start - 1) .. ("_"):rep(stop - start + 1))
    from = stop + 1
  end
end

-- Where to break a long line of code: after the comma or operator that lies in the fewest brackets.
---@param line string
---@return integer?
local function code_break(line)
  local skeleton, depth, best, least = Code.skeleton(line), 0, nil, math.huge
  for i = 1, WIDTH - 1 do
    local character = skeleton:sub(i, i)
    depth = depth + (character:find("[({]") and 1 or character:find("[)}]") and -1 or 0)
    local is_joint = character == " "
      and (skeleton:sub(i - 1, i - 1):find("[,+]") or skeleton:sub(i - 2, i - 1):find("[&|][&|]"))
    if is_joint and i > 40 and depth <= least then
      best, least = i, depth
    end
  end
  return best
end

---@param line string
---@param indent string
---@param out string[]
local function wrap(line, indent, out)
  local is_comment = line:find("^/%*")
  line = indent .. line
  while #line > WIDTH and not line:find("^#") do
    local cut = is_comment and line:sub(1, WIDTH):match("^%s*%S+ %S.*() [^/]")
      or not is_comment and code_break(line)
    if not cut then
      break
    end
    table.insert(out, line:sub(1, cut - 1))
    line = indent .. (is_comment and " * " or "    ") .. line:sub(cut + 1)
  end
  table.insert(out, line)
end

-- The finished text. A statement under a braceless `if` or `while` is indented too.
---@return string
function Code:text()
  local out, depth, hanging = {}, 0, false
  for _, line in ipairs(self.lines) do
    local skeleton = Code.skeleton(line)
    local outdent = (skeleton:find("^}") or skeleton:find("^case .*:$") or skeleton == "default:")
        and 1
      or 0
    if line == "" or line:find("^#") then
      out[#out + 1] = (line ~= "" or out[#out] ~= "") and line or nil
    else
      wrap(line, ("  "):rep(depth - outdent + (hanging and 1 or 0)), out)
    end
    depth = depth + select(2, skeleton:gsub("{", "")) - select(2, skeleton:gsub("}", ""))
    hanging = skeleton == "else"
      or (
          skeleton:find("^if %(.*%)$")
          or skeleton:find("^else if %(.*%)$")
          or skeleton:find("^while %(.*%)$")
          or skeleton:find("^for %(.*%)$")
        )
        ~= nil
  end
  return (table.concat(out, "\n"):gsub("\n*$", "\n", 1))
end

-- Starts a file with the line by which generated files are known.
---@param format Format
---@param purpose string
---@return Code
function Code.file(format, purpose)
  local code = Code.new()
  code:add(
    Code.comment(
      ("Generated by tracemill-gen from the %s spec (%s). Do not edit."):format(
        format.name,
        table.concat(format.sources, ", "):gsub("[^ -~]", "_")
      )
    )
  )
  code:add(Code.comment(purpose))
  return code
end

return Code
