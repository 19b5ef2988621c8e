-- Lowers the fields of a file's header. They are the format's params, so that records can test them.
local unit = require("gen.lower.unit")

---@param spec Spec
---@param node Node The header, whose entries follow its magic and version.
local function lower_header_fields(spec, node)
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
      local param = {}
      for key, value in pairs(f) do
        param[key] = value
      end
      param.home, param.variant, param.terms, param.of_header = "param", nil, {}, f
      spec.params[f.name] = param
      table.insert(format.params, param)
    end
  end
  if variant.region and #variant.region.parts == 0 then
    spec.report:add(variant.region.at, "a header cannot take the rest of the file")
  end
end

return lower_header_fields
