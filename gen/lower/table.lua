-- Lowers `table`, which says which record defines the entries that ids stand for.
local Report = require("gen.report")
local arrays = require("gen.arrays")
local meaning = require("gen.timeline.options")
local shape = require("gen.lower.shape")

---@param spec Spec
---@param declaration Declaration
local function lower_table(spec, declaration)
  local report, at = spec.report, declaration.at
  local options = shape.options(
    report,
    declaration.body,
    shape.schema(meaning.TABLE, { doc = "line", defined_by = "name", key = "name", value = "name" }),
    "a table"
  )
  shape.no_more_items(report, declaration.body, 0)
  local record = spec.records[options.defined_by]
  if options.external then
    return options.defined_by and report:add(at, "no record defines an external table")
  elseif not record or record.defines then
    return report:add(
      at,
      '"defined_by" must name a record that defines no other table',
      options.defined_by and Report.suggest(options.defined_by, spec.records)
        or "for a table that the trace does not hold, write external = true"
    )
  end
  local stored = arrays.by_name(record.members)
  local key, value = stored[options.key], stored[options.value]
  if
    not key
    or key.kind ~= "number"
    or key.scalar.class ~= "unsigned"
    or (options.value and not value)
  then
    return report:add(
      at,
      ('"key" must name an unsigned field of %s, and "value" another of its fields'):format(
        record.name
      ),
      Report.suggest(key and options.value or options.key or "", stored)
    )
  end
  record.defines = { name = declaration.name, at = at, record = record, key = key, value = value }
  table.insert(spec.format.tables, record.defines)
end

return lower_table
