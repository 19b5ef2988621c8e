-- Emits what warns, when a program is compiled, of a call whose record the written version lacks.
local Code = require("gen.emit.code")
local names = require("gen.names")
local terms = require("gen.terms")

local versions = {}

---@param code Code
---@param self Plan
function versions.add_setting(code, self)
  local all = self.format.versions
  if #all < 2 then
    return
  end
  code:paragraph(
    [[
    /* A call whose record this version lacks is warned of. 0 warns of nothing. */
    /* If `setup.version` is an older one, define this as that. */
    #ifndef ${setting}
    #define ${setting} ${newest}
    #endif
  ]],
    { setting = names.constant(self.format, "tracer_version"), newest = all[#all] }
  )
end

-- If some version lacks the record, adds the function that its calls' results pass through, and
-- gives its name. The calls themselves cannot be deprecated, since generated code makes them too.
---@param code Code
---@param self Plan
---@param variant Variant
---@return string?
function versions.add_warning(code, self, variant)
  local tests, setting = {}, names.constant(self.format, "tracer_version")
  for _, version in ipairs(self.format.versions) do
    tests[#tests + 1] = not terms.allow(variant.terms, version) and setting .. " == " .. version
      or nil
  end
  if #tests == 0 or #self.format.versions < 2 then
    return nil
  end
  local name = names.public(self.format, "tracer_emits_" .. names.snake(variant.name))
  code:add(
    [[
    #if ${is_lacking}
    TML_DEPRECATED(${why})
    static inline tml_status ${name}(tml_status status);
    #endif
    static inline tml_status ${name}(tml_status status) {
      return status;
    }
  ]],
    {
      is_lacking = table.concat(tests, " || "),
      why = Code.string(("the version that is written has no record %s"):format(variant.name)),
      name = name,
    }
  )
  return name
end

return versions
