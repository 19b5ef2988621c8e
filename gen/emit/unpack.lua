-- Emits the decoder that keeps a packet's events. A decoder reads each item of a list to check it,
-- and `_next` then reads it again. Where the items are the trace's records, that is most of the work.
local Code = require("gen.emit.code")
local names = require("gen.names")
local sizes = require("gen.sizes")

local unpack = {}

local SIGNATURE =
  "tml_status ${name}(tml_reader *in, const void *any_params, void *record, struct tml_unpacked *room)"

local DEFINITION = [[
  ${flatten}${signature} {
    ${params}
    ${type} *r = (${type} *)record;
    const uint8_t *start = in->at;
    tml_place here = tml_place_at((uintptr_t)start), *place = &here;
    place->room = room;
    ${call};
    r->verbatim = in->odd ? tml_bytes_since(in, start) : tml_bytes_of(NULL, 0);
    return in->fault.status;
  }
]]

-- The units whose items it keeps. None if reading a file takes more than decoding one record after
-- another, or if a unit may hold its own kind.
---@param format Format
---@return table<Unit, boolean>
function unpack.units(format)
  local units = {}
  if not format.timeline or sizes.takes_all(format.file) then
    return units
  end
  for _, variant in ipairs(format.file.variants) do
    local inner = format.timeline.meanings[variant].inner
    if variant.outer or variant.order or inner and inner.field.unit.depth then
      return {}
    elseif inner and not sizes.plain(inner.field.unit) then
      units[inner.field.unit] = true
    end
  end
  return units
end

-- The function's name, if the format has it.
---@param format Format
---@return string?
function unpack.name(format)
  return next(unpack.units(format)) and names.public(format, format.file.name) .. "_unpack" or nil
end

---@param code Code
---@param format Format
function unpack.declare(code, format)
  if unpack.name(format) then
    code:paragraph("/* This serves tml_meaning. */\nstruct tml_unpacked;\n" .. SIGNATURE .. ";", {
      name = assert(unpack.name(format)),
    })
  end
end

---@param code Code
---@param format Format
---@param call string Decodes any one record, at `place`.
---@param flatten string
function unpack.define(code, format, call, flatten)
  if not unpack.name(format) then
    return
  end
  local params = names.public(format, "params")
  code:paragraph(DEFINITION, {
    flatten = flatten,
    signature = Code.fill(SIGNATURE, { name = assert(unpack.name(format)) }),
    params = call:find("[( ]params[,)]")
        and ("const %s *params = (const %s *)any_params;"):format(params, params)
      or "(void)any_params;",
    type = names.public(format, format.file.name),
    call = call,
  })
end

return unpack
