-- No text of the metadata becomes code. Wherever it can hold text, it gets a random run of what
-- ends strings, comments and lines in Lua and in C. Apart from what is within identifiers, strings
-- and comments, the generated C must then be the very tokens that harmless text gives.
-- usage: lua5.4 escape.lua SEED COUNT [FILE]      FILE gets the metadata of the last round.
package.path = "./?.lua;" .. package.path
local Report = require("gen.report")
local ctf = require("gen.import.ctf.init")
local emit_folder = require("gen.emit.folder")
local files = require("gen.files")
local tokens = require("gen.vendor.tokens")

local METADATA = [[
typealias integer { size = 8; } := byte;
trace { byte_order = le; uuid = @; };
env { note = @; };
clock { name = "c"; description = @; };
stream { event.header := struct { byte id; integer { size = 64; map = clock.c.value; } timestamp; }; };
event { name = @; id = 0; model.emf.uri = @; fields := struct { enum : byte { @ = 0 } kind; }; };
event { name = "syscall_entry_@; id = 1; };
callsite { name = @; func = @; file = @; line = 1; };
]]

local PIECES = { '"', "'", "\\", "\n", "\r", "\0", "*/", "/*", "//", "]]", "--", "??/", "??'", "#" }
for piece in ("%s %n %1 ${name} $(x) `x` ; ) } , \xff \xe2\x80\xae \xe2\x80\xa8 x abort()"):gmatch("%S+") do
  table.insert(PIECES, piece)
end

local function hostile()
  local text = "x"
  for _ = 1, math.random(8) do
    text = text .. PIECES[math.random(#PIECES)]
  end
  return (text:gsub(".", function(byte)
    return ("\\%03o"):format(byte:byte())
  end))
end

local function metadata_with(make_text)
  return (METADATA:gsub("(.)@", function(before)
    return before .. (before == "_" and "" or '"') .. make_text() .. '"'
  end))
end

local function shape_of(metadata)
  local report, shape = Report.new(), {}
  local _, format = ctf.translate(metadata, "metadata", report)
  for _, file in ipairs(emit_folder(assert(format, report:text()))) do
    if file.name:find("%.[ch]$") then
      -- These would let a compiler find other tokens than the ones here.
      assert(not file.text:find("%?%?[=/'()!<>-]") and not file.text:find("[\r\0]"), file.name)
      for _, token in ipairs(tokens.significant(tokens.of(file.text))) do
        local kind = token.kind == "mark" and token.text or token.kind
        -- A long string may come in several parts.
        shape[#shape + 1] = (kind ~= "literal" or shape[#shape] ~= kind) and kind or nil
      end
    end
  end
  -- So may a comma end a list that takes several lines.
  return (table.concat(shape, " "):gsub(", }", "}"))
end

math.randomseed(assert(math.tointeger(tonumber(arg[1]))))
local harmless = shape_of(metadata_with(function()
  return "x y"
end))
for _ = 1, tonumber(arg[2]) do
  local metadata = metadata_with(hostile)
  assert(shape_of(metadata) == harmless, metadata)
  assert(not arg[3] or files.write(arg[3], metadata))
end
