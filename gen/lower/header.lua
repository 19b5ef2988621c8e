-- Lowers a file's header: its magic and version, and then its fields.
local scalars = require("gen.scalars")
local shape = require("gen.lower.shape")
local unit = require("gen.lower.unit")

local header = {}

---@param spec Spec
---@param node Node
function header.lower_magic(spec, node)
  local report, format = spec.report, spec.format
  local options = shape.options(
    report,
    node,
    { prefix = "string", version = "node", suffix = "string", sets_order = "boolean" },
    "a header"
  )
  local made, version, capacity = format.header, options.version, 0.0
  made.prefix, made.suffix = options.prefix or "", options.suffix or ""
  if #made.prefix + #made.suffix > 256 then
    report:add(node.at, "a header's magic is longer than the limit of 256 bytes")
  end
  local scalar = version and version.kind == "name" and scalars.named[version.name]
  local digits = shape.is_call(version, "decimal") and #version.args == 1 and version.args[1].value
    or 0
  if scalar and scalar.class == "unsigned" and scalar.size and scalar.width <= 32 then
    made.size, made.digits, capacity =
      scalar.size, scalar.big and "big" or "little", scalars.mask(scalar.width)
  elseif math.type(digits) == "integer" and digits >= 1 and digits <= 9 then
    made.size, made.digits, capacity = digits, "decimal", 10 ^ digits - 1
  elseif version then
    return report:add(
      version.at,
      "a header's version is a u8, u16 or u32 of either byte order, or decimal(DIGITS)"
    )
  end
  if version and (format.versions[#format.versions] or math.huge) > capacity then
    report:add(
      version.at,
      "the header has a version, so the format needs `versions` that fit in it"
    )
  end
end

-- The fields are the format's params, so that records can test them.
---@param spec Spec
---@param node Node The header, whose entries follow its magic and version.
function header.lower_fields(spec, node)
  local format, body = spec.format, { at = node.at, items = node.items, keys = {}, fields = {} }
  local sets_order = (node.fields.sets_order or {}).value == true
  -- A group of this name has the params' struct for its own.
  local group = unit.of_group(spec, { name = "params", at = node.at, body = body }, sets_order)
  local variant = group.variants[1]
  group.public, group.doc, variant.in_text =
    true, "The version, and the fields of a file's header.", "FileHeader"
  format.header.unit = group
  table.insert(format.units, group)
  for _, f in ipairs(variant.members) do
    if spec.params[f.name] then
      spec.report:add(
        f.at,
        ('"%s" is a param already'):format(f.name),
        f.name == "version" and "give the header `version = TYPE`, or the field another name" or nil
      )
    elseif f.kind == "number" then
      local param = shape.schema(f, { home = "param", terms = {}, of_header = f })
      param.variant = nil
      spec.params[f.name] = param
      table.insert(format.params, param)
    end
  end
  if variant.region and #variant.region.parts == 0 then
    spec.report:add(variant.region.at, "a header cannot take the rest of the file")
  end
end

return header
