-- The C by which an emit call turns what it is given into what goes on the wire.
local Code = require("gen.emit.code")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local steps = require("gen.emit.steps")

local values = {}

-- A condition on the params and on the record's fields, which are the call's parameters.
---@param self Plan
---@param list Term[]
---@return string
function values.condition(self, list)
  return (steps.condition(self.format, list):gsub("%f[%w_]params%->", "tracer->params."))
end

---@param self Plan
---@param list Term[]
---@param statement string
---@return string
function values.only_if(self, list, statement)
  return steps.guard(values.condition(self, list), { statement })[1]
end

-- The value that goes on the wire for a field, from the caller's.
---@param self Plan
---@param f Field
---@param given string
---@return string
function values.wire(self, f, given)
  local traced = self.tables[f.index]
  if traced then
    return ("%sintern_%s(tracer, %s%s)"):format(
      f.scalar.width <= 16 and "(" .. names.scalar_type(f.scalar) .. ")" or "",
      traced.source.name,
      given,
      traced.list and (", %s_count"):format(names.snake(f.name)) or ""
    )
  elseif f.wraps then
    return ("(%s)(%s & %s)"):format(names.scalar_type(f.scalar), given, plan.wrap_mask(f))
  elseif f.delta then
    local change = ("%s - tracer->%s"):format(given, names.member(f.delta))
    return f.scalar.class == "signed" and "(int64_t)(" .. change .. ")" or change
  end
  return given
end

-- The statement that fills a field of `r`. An absent id gets no entry.
---@param self Plan
---@param f Field
---@param given string
---@return string
function values.fill(self, f, given)
  local statement = ("%s = %s;"):format(steps.value(f), values.wire(self, f, given))
  return values.only_if(self, self.tables[f.index] and f.terms or {}, statement)
end

-- Declares `r`. A tracer's own encoder reads only the record's fields, so the rest need not be set.
---@param self Plan
---@param variant Variant
---@return string
function values.new_record(self, variant)
  local is_own = plan.has_own_encoder(self, variant)
  local needs_zeros = not is_own or variant.region or #plan.stored(variant) == 0
  return ("%s record, *r = &record;"):format(
    names.unit_type(self.format, plan.filled_unit(self, variant))
  ) .. (needs_zeros and "\nmemset(r, 0, sizeof *r);" or "") .. (is_own and "" or ("\nr->which = %s;"):format(
    names.constant(self.format, variant.name)
  ))
end

-- The statement that has the record's encoder write `r`.
---@param self Plan
---@param variant Variant
---@return string
function values.write(self, variant)
  return ("tml_tracer_write(&tracer->base, %s, %s, &tracer->params, r);"):format(
    Code.string(variant.name),
    plan.encoder(self, variant)
  )
end

return values
