-- Damages real specs at random. Each must give code or a located fault, and never a Lua error.
-- usage: lua5.4 mangle.lua SEED COUNT SPEC_FILE...
package.path = "./?.lua;" .. package.path
local Report = require("gen.report")
local emit_folder = require("gen.emit.folder")
local files = require("gen.files")
local load_spec = require("gen.load")

math.randomseed(assert(math.tointeger(tonumber(arg[1]))))
local specs, values =
  {},
  { "0", "-1", "64", "65536", "0x7fffffffffffffff", "true", "false", "{}", '""', "rest", "body" }
for i = 3, #arg do
  local text, tokens = assert(files.read(arg[i])):gsub("%-%-[^\n]*", ""), {}
  for before, token in text:gmatch('([^%w_]-)("?[%w_]+"?)') do
    table.move({ before, token }, 1, 2, #tokens + 1, tokens)
    table.insert(values, token)
  end
  table.insert(tokens, (text:match("[^%w_]*$"):gsub('^"', "")))
  table.insert(specs, tokens)
end

-- Mostly a word or a whole table is swapped for another, which keeps the syntax and reaches the checks.
local function mangle(original)
  local tokens = table.move(original, 1, #original, 1, {})
  for _ = 1, math.random(2) do
    local at, how = 2 * math.random(#tokens // 2), math.random(10)
    if how <= 4 then
      tokens[at] = tokens[2 * math.random(#tokens // 2)]
    elseif how <= 7 then
      tokens[at] = values[math.random(how == 7 and 11 or #values)]
    elseif how == 8 then
      tokens[at - 1] = string.char(math.random(0, 255))
    end
  end
  local text, tables = table.concat(tokens), {}
  for start in text:gmatch("(){") do
    table.insert(tables, { start = start, text = text:match("^%b{}", math.tointeger(start)) or "{" })
  end
  if #tables > 0 and math.random(3) == 1 then
    local old, new = tables[math.random(#tables)], tables[math.random(#tables)]
    text = text:sub(1, old.start - 1) .. new.text .. text:sub(old.start + #old.text)
  end
  return text
end

local path, count, failed = os.tmpname(), tonumber(arg[2]), 0
for _ = 1, count do
  local text = mangle(specs[math.random(#specs)])
  assert(files.write(path, text))
  local ok, why = xpcall(function()
    local report = Report.new()
    local format = load_spec(path, report)
    assert(
      format and emit_folder(format) or report:text():sub(1, #path + 1) == path .. ":",
      "no place is named"
    )
  end, debug.traceback)
  if not ok then
    failed = failed + 1
    io.write(text, "\n", why, "\n\n")
  end
end
os.remove(path)
print(("%d passed, %d failed"):format(count - failed, failed))
os.exit(failed == 0)
