-- Emits the calls that open, flush and close a tracer, and that start its packets.
local Code = require("gen.emit.code")
local arrays = require("gen.arrays")
local lower = require("gen.tracer.lower")
local names = require("gen.names")
local plan = require("gen.tracer.plan")

-- The expression for a file's first bytes.
---@param header Header
---@param version integer
---@return string
local function magic_of(header, version)
  local digits = ""
  if header.digits == "decimal" then
    digits = ("%0" .. header.size .. "d"):format(version)
  elseif header.size > 0 then
    digits = string.pack((header.digits == "big" and ">I" or "<I") .. header.size, version)
  end
  return ("TML_TEXT(%s)"):format(Code.string(header.prefix .. digits .. header.suffix))
end

-- The statements that check the version, and set `magic`.
---@param format Format
---@return string
local function choose_version(format)
  local versions, tests, choice = format.read_versions, {}, ""
  for i, version in ipairs(versions) do
    local magic = magic_of(format.header, version)
    tests[i] = "version != " .. version
    choice = i == 1 and "tml_bytes magic = " .. magic .. ";"
      or ("%s\nif (version == %d)\nmagic = %s;"):format(choice, version, magic)
  end
  return Code.fill(
    [[
    uint32_t version = tracer->params.version = setup->version ? setup->version : ${newest};
    if (${is_unknown})
      return tml_tracer_refuse(&tracer->base, TML_INVALID, "the format has no version #", version);
    ${choice}]],
    { newest = versions[#versions], is_unknown = table.concat(tests, " && "), choice = choice }
  )
end

-- The statements that keep the header's fields, and give the running values their first ones.
---@param self Plan
---@return string[]
local function first_values(self)
  local lines, header = plan.initial_totals(self, "tracer"), self.format.header.unit
  for _, f in ipairs(header and plan.stored(header.variants[1]) or {}) do
    local given, running = plan.header_parameter(f), lower.running_of(f)
    table.insert(lines, ("tracer->params.%s = %s;"):format(names.member(f.name), given))
    lines[#lines + 1] = running
      and ("tracer->%s = (uint64_t)%s;"):format(names.member(running), given)
  end
  return lines
end

-- Statements that make these calls in turn, and return the first failure.
---@param calls string[]
---@return string
local function in_turn(calls)
  local lines = {}
  for i, call in ipairs(calls) do
    lines[i] = i < #calls and ("if (%s != TML_OK)\nreturn tracer->base.fault.status;"):format(call)
      or "return " .. call .. ";"
  end
  return table.concat(lines, "\n")
end

-- The expression for how many running values a packet holds, in the version that is written.
---@param self Plan
---@return string
local function running_count(self)
  local running, since = lower.running_values(self.format)
  local count = tostring(#running)
  for i = #running, 1, -1 do
    local version = since[running[i]]
    if version > (since[running[i - 1]] or self.format.versions[1] or 0) then
      count = ("tracer->params.version < %d ? %d : %s"):format(version, i - 1, count)
    end
  end
  return count
end

---@param self Plan
---@return string
local function open_body(self)
  local format = self.format
  local lines = arrays.concat(
    { "memset(tracer, 0, sizeof *tracer);", choose_version(format) },
    first_values(self)
  )
  local calls = { ("tml_tracer_start(&tracer->base, setup, magic, %d)"):format(#format.tables) }
  if format.header.unit then
    local encoder = plan.encoder(self, format.header.unit.variants[1])
    table.insert(
      calls,
      ("tml_tracer_add_to_header(&tracer->base, %s, &tracer->params)"):format(encoder)
    )
  end
  if format.packet then
    table.insert(
      calls,
      ("tml_tracer_start_packets(&tracer->base, setup, %s)"):format(running_count(self))
    )
  end
  return table.concat(lines, "\n") .. "\n" .. in_turn(calls)
end

-- Options are taken after all else, so that a program with none links none of their code.
local OPEN = [[
  tml_status ${tracer}_open(${parameters}) {
    ${body}
  }

  tml_status ${tracer}_open_with(${with_options}) {
    ${take_options}
  }
]]

local OPEN_WITH_CLOCK = [[
  static tml_status open_tracer(${parameters}) {
    ${body}
  }

  tml_status ${tracer}_open_with(${with_options}) {
    if (!options || !options->hooks.clock) {
      memset(tracer, 0, sizeof *tracer);
      return tml_tracer_refuse(&tracer->base, TML_INVALID, "the options have no clock hook", 0);
    }
    ${take_options}
  }

  tml_status ${tracer}_open(${parameters}) {
    return ${tracer}_open_with(${no_options});
  }
]]

---@param code Code
---@param self Plan
local function add_lifetime(code, self)
  local holes, totals = plan.holes(self), {}
  holes.parameters, holes.body = plan.open_parameters(self), open_body(self)
  holes.with_options = plan.open_parameters(self, true)
  holes.no_options = plan.arguments(holes.with_options):gsub("options", "NULL", 1)
  holes.take_options = in_turn({
    ("%s(%s)"):format(
      self.hooked_clock and "open_tracer" or holes.tracer .. "_open",
      plan.arguments(holes.parameters)
    ),
    "tml_tracer_take_options(&tracer->base, options)",
    self.format.packet and "tml_tracer_start_ring(&tracer->base, options)",
  })
  code:paragraph(self.hooked_clock and OPEN_WITH_CLOCK or OPEN, holes)
  code:paragraph(
    [[
    tml_status ${tracer}_flush(${tracer} *tracer) {
      return tml_tracer_flush(&tracer->base);
    }

    tml_status ${tracer}_close(${tracer} *tracer) {
      return tml_tracer_close(&tracer->base);
    }
  ]],
    holes
  )
  if not self.format.packet then
    return
  end
  for i, total in ipairs(self.totals) do
    totals[i] = "tracer->" .. names.member(total)
  end
  holes.running = #totals > 0
      and ("const uint64_t running[] = {%s};\n"):format(table.concat(totals, ", "))
    or ""
  holes.arguments = #totals > 0 and "running, " .. running_count(self) or "NULL, 0"
  code:paragraph(
    [[
    static TML_COLD void start_packet(${tracer} *tracer) {
      ${running}tml_tracer_start_packet(&tracer->base, ${arguments});
    }
  ]],
    holes
  )
end

return add_lifetime
