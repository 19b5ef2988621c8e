-- The options by which fields, records and tables say what they mean.
local options = {}

options.CHANGES = { "sets", "delta", "wraps" }

options.FIELD = { shown_as = "line", hidden = "boolean" }
options.NUMBER = { sets = "name", delta = "name", wraps = "name", means = { "reserved", "time" } }
options.BYTES = { means = { "reserved", "text" } }
options.LIST = { records = "boolean" }
options.RECORD =
  { shown_as = "line", resets = "boolean", continues = "boolean", filler = "boolean" }
options.TABLE = { external = "boolean", scoped = "boolean", skips_zero = "boolean" }

---@param report Report
---@param f Field
---@param given table<string, any>
function options.of_field(report, f, given)
  f.sets, f.delta, f.wraps, f.means = given.sets, given.delta, given.wraps, given.means
  f.shown_as, f.is_hidden, f.has_records = given.shown_as, given.hidden, given.records
  if f.sets and (f.delta or f.wraps) or f.delta and f.wraps then
    report:add(f.at, ('"%s" takes one of "sets", "delta" and "wraps"'):format(f.name))
  elseif f.sets and f.scalar.class == "float" then
    report:add(f.at, '"sets" needs an integer')
  elseif f.wraps and (f.scalar.class ~= "unsigned" or given.max or f.scalar.name == "uleb") then
    report:add(
      f.at,
      '"wraps" needs an unsigned integer of fixed width, with no "max"',
      "its width says how many low bits of the running value it holds"
    )
  elseif f.has_records and f.unit.scalar then
    report:add(f.at, '"records" needs an array of frames or groups')
  end
end

-- A tag may have the name of an option, which is then the tag's value.
---@param variant Variant
---@param given table<string, any>
function options.of_record(variant, given)
  variant.shown_as = type(given.shown_as) == "string" and given.shown_as or nil
  variant.resets, variant.continues, variant.is_filler =
    given.resets == true, given.continues == true, given.filler == true
end

return options
