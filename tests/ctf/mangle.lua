-- Damages metadata at random. Each result must give a fault on one of its lines, or else C that
-- compiles, and never a Lua error.
-- usage: lua5.4 mangle.lua SEED LIMIT METADATA...      LIMIT is a count, or seconds such as 600s.
package.path = "./?.lua;" .. package.path
local Report = require("gen.report")
local ctf = require("gen.import.ctf.init")
local emit_folder = require("gen.emit.folder")
local files = require("gen.files")
local text_of = require("gen.import.ctf.text")

-- The compiler takes far longer than all else, so it sees only some.
local COMPILED_ONE_IN = 10

math.randomseed(assert(math.tointeger(tonumber(arg[1]))))
local function any(list)
  return list[math.random(#list)]
end

local NUMBERS = { "0", "1", "2", "3", "7", "8", "16", "31", "63", "64", "512", "65536", "-1" }
table.move({ "0x7fffffffffffffff", "0xffffffffffffffff" }, 1, 2, #NUMBERS + 1, NUMBERS)

local originals, words, statements = {}, {}, {}
for i = 3, #arg do
  local bytes = assert(files.read(arg[i]))
  local text = text_of(bytes):gsub("/%*.-%*/", "")
  table.insert(originals, { bytes = bytes, text = text })
  for word in text:gmatch("[%a_][%w_]*") do
    table.insert(words, word)
  end
  for statement in text:gmatch("[^\n]*;") do
    table.insert(statements, statement)
  end
end

-- Replaces the first match of a pattern after a random place.
local function replace(text, pattern, new)
  local first, last = text:find(pattern, math.random(#text + 1))
  return first and text:sub(1, first - 1) .. new .. text:sub(last + 1) or text
end

-- Most changes keep the syntax, so that they reach the layout.
local function mangle(original)
  if math.random(20) == 1 then
    return replace(original.bytes, math.random(2) == 1 and "." or ".*", string.char(math.random(0, 255)))
  end
  local text = original.text
  for _ = 1, math.random(3) do
    local how = math.random(7)
    text = how <= 2 and replace(text, "%f[%w_]%d%w*", any(NUMBERS))
      or how == 3 and replace(text, "%f[%w_][%a_][%w_]*", any(words))
      or how == 4 and replace(text, "%f[%w_][%a_][%w_]*;", any(words) .. ";")
      or how == 5 and replace(text, "\n", "\n" .. any(statements) .. "\n")
      or how == 6 and replace(text, "\n[^\n{}]*;\n", "\n")
      or replace(text, "%f[^%w_];", ("[%s];"):format(any(math.random(2) == 1 and NUMBERS or words)))
  end
  return text
end

local folder = os.tmpname()
assert(os.remove(folder) and os.execute("mkdir " .. files.quote(folder)))

local function compiles(outputs)
  for _, file in ipairs(outputs) do
    assert(files.write(folder .. "/" .. file.name, file.text))
  end
  return os.execute(("cc -std=c11 -Werror -fsyntax-only -I. %s/ctf.c %s/ctf_reflect.c"):format(folder, folder))
end

local accepted = 0
local function try(metadata)
  local report = Report.new()
  local _, format = ctf.translate(metadata, "metadata", report)
  if format then
    local outputs = emit_folder(format)
    accepted = accepted + 1
    assert(accepted % COMPILED_ONE_IN ~= 0 or compiles(outputs), "the C does not compile")
  else
    assert(report:text():find("^metadata:"), "no place is named")
  end
end

local seconds, start, count, failed = tonumber(arg[2]:match("^(%d+)s$")), os.time(), 0, 0
while seconds and os.time() - start < seconds or not seconds and count < tonumber(arg[2]) do
  local metadata = mangle(any(originals))
  local ok, why = xpcall(try, debug.traceback, metadata)
  count, failed = count + 1, failed + (ok and 0 or 1)
  io.write(ok and "" or ("%s\n%s\n\n"):format(metadata, why))
end
os.execute("rm -r " .. files.quote(folder))
print(("%d runs, of which %d were accepted and %d failed"):format(count, accepted, failed))
os.exit(failed == 0 and accepted > 0)
