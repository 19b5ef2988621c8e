-- Emits a format's emit calls. The function copes with anything. A record of plain numbers also gets
-- an inline short cut, which stores them straight into the buffer after one bounds check.
local arrays = require("gen.arrays")
local direct = require("gen.tracer.direct")
local lower = require("gen.tracer.lower")
local names = require("gen.names")
local plan = require("gen.tracer.plan")
local steps = require("gen.emit.steps")
local values = require("gen.tracer.values")

local calls = {}

local PUBLISH = "tml_tracer_publish(&tracer->base);"

---@param f Field
---@return string
local function total_of(f)
  return "tracer->" .. names.member(assert(lower.running_of(f)))
end

-- The statements that complete the running values that a call is given. They come after it has
-- entered, so that times from the clock hook are in the order of their records.
---@param self Plan
---@param variant Variant
---@return string[]
local function read_totals(self, variant)
  local lines = {}
  for _, f in ipairs(plan.stored(variant)) do
    local name = plan.parameter(f)
    if plan.is_from_clock(self, f) then
      local declaration = plan.declarations(self, f, name)[1]
      local cast = declaration:find("^uint64_t ") and "" or "(" .. declaration:match("%S+") .. ")"
      table.insert(lines, ("%s = %stml_tracer_clock(&tracer->base);"):format(declaration, cast))
    end
    lines[#lines + 1] = f.wraps
      and ("%s = tml_unwrap(%s, %s, %s);"):format(name, total_of(f), name, plan.wrap_mask(f))
  end
  return lines
end

-- The statements that move the running values on, once a record is written.
---@param self Plan
---@param variant Variant
---@param except Field? One whose value has moved already.
---@return string[]
local function advance_totals(self, variant, except)
  local lines = {}
  for _, f in ipairs(variant.fields) do
    local cast = f.sets and f.scalar.class == "signed" and "(uint64_t)" or ""
    if lower.running_of(f) and f ~= except then
      table.insert(
        lines,
        values.only_if(self, f.terms, ("%s = %s%s;"):format(total_of(f), cast, plan.parameter(f)))
      )
    end
  end
  return lines
end

-- The test that a running value has moved too far for its low bits to tell.
---@param self Plan
---@param f Field
---@return string
local function is_too_far(self, f)
  local test = ("%s - %s > %s"):format(plan.parameter(f), total_of(f), plan.wrap_mask(f))
  return #f.terms > 0 and ("(%s) && %s"):format(values.condition(self, f.terms), test) or test
end

-- A new packet takes this record's running values, and so is also the answer to a wide gap.
---@param self Plan
---@param variant Variant
---@return string[]
local function prepare(self, variant)
  local first, checks = {}, {}
  for _, f in ipairs(variant.fields) do
    local is_time = f.sets and f.sets == self.clock and f.scalar.class == "unsigned"
    if f.delta or f.wraps or is_time then
      table.insert(
        first,
        values.only_if(self, f.terms, ("%s = %s;"):format(total_of(f), plan.parameter(f)))
      )
    end
    checks[#checks + 1] = f.wraps
      and ('if (%s)\ntml_tracer_fail(&tracer->base, %s, "%s", "%s went back, or on by more than #", %s);'):format(
        is_too_far(self, f),
        self.format.packet and "TML_FULL" or "TML_INVALID",
        variant.name,
        f.wraps,
        plan.wrap_mask(f)
      )
  end
  table.insert(first, "start_packet(tracer);")
  return arrays.concat(
    self.format.packet and steps.guard("tml_tracer_needs_packet(&tracer->base)", first) or {},
    checks
  )
end

-- An absent id gets no entry.
---@param self Plan
---@param variant Variant
---@param after string[]
---@return string[]
local function write_directly(self, variant, after)
  local lines = {}
  for _, f in ipairs(variant.fields) do
    if self.tables[f.index] then
      local id = values.wire(self, f, plan.parameter(f))
      id = #f.terms > 0 and ("%s ? %s : 0"):format(values.condition(self, f.terms), id) or id
      table.insert(lines, ("uint32_t %s = %s;"):format(direct.id_of(f), id))
    end
  end
  return arrays.concat(lines, direct.write(self, variant, direct.parameters(self), after))
end

-- Ids come last, since whether one is present may depend on the other fields.
---@param self Plan
---@param variant Variant
---@param after string[]
---@return string[] once, string[] each_try
local function write_struct(self, variant, after)
  local once, deltas, ids = { values.new_record(self, variant) }, {}, {}
  for _, f in ipairs(plan.stored(variant)) do
    local is_id = self.tables[f.index]
    table.insert(
      is_id and ids or f.delta and deltas or once,
      values.fill(self, f, plan.parameter(f))
    )
    once[#once + 1] = is_id and #f.terms > 0 and steps.value(f) .. " = 0;" or nil
  end
  local extensions = variant.extensions
  once[#once + 1] = extensions and ("%s = %d;"):format(steps.value(extensions), extensions.max)
  local done = steps.guard("tml_tracer_ok(&tracer->base)", after)
  return once, arrays.concat(deltas, ids, { values.write(self, variant) }, done)
end

-- The id of a list takes too long to find to be worth a short cut.
---@param self Plan
---@param variant Variant
---@return boolean
local function has_short_cut(self, variant)
  for _, f in ipairs(variant.fields) do
    if self.tables[f.index] and self.tables[f.index].list then
      return false
    end
  end
  return plan.plain_size(self, variant) ~= nil
end

-- With packets, the function that takes a short cut, and says whether it could.
---@param self Plan
---@param variant Variant
---@return string
local function name_of_try(self, variant)
  return names.public(self.format, "tracer_try_" .. names.snake(variant.name))
end

---@param self Plan
---@param variant Variant
---@return string[]
local function try_in_ring(self, variant)
  if not (self.format.packet and has_short_cut(self, variant)) then
    return {}
  end
  local arguments = plan.arguments(table.concat(plan.parameters(self, variant), ", "))
  local test = ("tml_ring_has_short_cuts(&tracer->base) && %s(%s, true)"):format(
    name_of_try(self, variant),
    arguments
  )
  return steps.guard(test, { "return TML_OK;" })
end

---@param self Plan
---@param variant Variant
---@return string
local function careful_body(self, variant)
  local may_start_over = self.format.packet ~= nil
  local after = advance_totals(self, variant, direct.leading_delta(self, variant))
  after[#after + 1] = self.format.packet and PUBLISH
  local once, each_try = {}, plan.is_direct(self, variant) and write_directly(self, variant, after)
  if not each_try then
    once, each_try = write_struct(self, variant, after)
  end
  for _, f in ipairs(variant.fields) do
    may_start_over = may_start_over or self.tables[f.index] ~= nil
  end
  local again = self.format.packet and "tml_tracer_start_over" or "tml_tracer_start_afresh"
  each_try = arrays.concat(prepare(self, variant), each_try)
  return table.concat(
    arrays.concat(
      try_in_ring(self, variant),
      { "if (!tml_tracer_enter(&tracer->base))\nreturn TML_INVALID;" },
      read_totals(self, variant),
      once,
      may_start_over
          and arrays.concat(
            { "do {" },
            each_try,
            { ("} while (%s(&tracer->base));"):format(again) }
          )
        or each_try,
      { "return tml_tracer_leave(&tracer->base);" }
    ),
    "\n"
  )
end

-- The statements that find what a short cut stores, and that give up if it cannot.
---@param self Plan
---@param variant Variant
---@param give_up string[]
---@return string[]
local function look_up(self, variant, give_up)
  local lines, obstacles = read_totals(self, variant), {}
  obstacles[1] = #variant.terms > 0 and "!(" .. values.condition(self, variant.terms) .. ")" or nil
  for _, f in ipairs(variant.fields) do
    local traced, given = self.tables[f.index], plan.parameter(f)
    if traced then
      local id = direct.id_of(f)
      table.insert(
        lines,
        ("uint32_t %s = tml_strings_find(&tracer->base.tables[%d], %s);"):format(
          id,
          traced.position,
          given
        )
      )
      table.insert(obstacles, ("(!%s && %s.size)"):format(id, given))
    end
    obstacles[#obstacles + 1] = f.wraps and "(" .. is_too_far(self, f) .. ")"
  end
  lines[#lines + 1] = obstacles[1]
    and steps.guard(("TML_UNLIKELY(%s)"):format(table.concat(obstacles, " || ")), give_up)[1]
  return lines
end

local SHORT_CUT = [[
  static inline tml_status ${name}(${parameters}) {
    tml_short_cut short_cut;
    if (!tml_tracer_take_short_cut(&tracer->base, ${size}, &short_cut, false))
      return ${careful};
    ${body}
    return tml_tracer_commit(&tracer->base, ${ending});
  }
]]

local SHORT_CUT_WITH_PACKETS = [[
  static TML_HOT_INLINE bool ${try}(${parameters}, bool in_ring) {
    tml_short_cut short_cut;
    if (!tml_tracer_take_short_cut(&tracer->base, ${size}, &short_cut, in_ring))
      return false;
    ${body}
    tml_tracer_commit_to_packet(&tracer->base, ${ending}, in_ring);
    return true;
  }
  static inline tml_status ${name}(${parameters}) {
    return TML_LIKELY(${try}(${arguments}, false)) ? TML_OK : ${careful};
  }
]]

-- Adds a record's short cut to the header, if it has one. Returns what its callers should call.
---@param code Code
---@param self Plan
---@param variant Variant
---@return string
function calls.add_short_cut(code, self, variant)
  local call = plan.call(self, variant)
  if not has_short_cut(self, variant) then
    return call
  end
  local parameters = table.concat(plan.parameters(self, variant), ", ")
  local careful = ("%s(%s)"):format(call, plan.arguments(parameters))
  local give_up = self.format.packet
      and { "tml_tracer_release(&tracer->base, in_ring);", "return false;" }
    or { "tml_tracer_release(&tracer->base, false);", "return " .. careful .. ";" }
  local stores, ending = direct.short_cut(self, variant)
  local holes = {
    name = names.public(self.format, "tracer_put_" .. names.snake(variant.name)),
    try = name_of_try(self, variant),
    parameters = parameters,
    arguments = plan.arguments(parameters),
    size = plan.plain_size(self, variant),
    careful = careful,
    body = table.concat(
      arrays.concat(look_up(self, variant, give_up), stores, advance_totals(self, variant)),
      "\n"
    ),
    ending = ending,
  }
  code:add(self.format.packet and SHORT_CUT_WITH_PACKETS or SHORT_CUT, holes)
  return holes.name
end

-- The brackets keep the macro of the same name from being expanded.
---@param code Code
---@param self Plan
function calls.add_functions(code, self)
  direct.add_starts(code, self)
  for _, variant in ipairs(self.records) do
    code:paragraph("tml_status (${call})(${parameters}) {\n${body}\n}", {
      call = plan.call(self, variant),
      parameters = table.concat(plan.parameters(self, variant), ", "),
      body = careful_body(self, variant),
    })
    local all = plan.calls(self, variant)
    for i = 1, #all - 1 do
      local parameters = table.concat(all[i].parameters, ", ")
      code:paragraph(
        "tml_status (${call})(${parameters}) {\nreturn (${fullest})(${arguments});\n}",
        {
          call = all[i].name,
          parameters = parameters,
          fullest = all[#all].name,
          arguments = plan.arguments(parameters) .. all[i].defaults,
        }
      )
    end
  end
end

return calls
