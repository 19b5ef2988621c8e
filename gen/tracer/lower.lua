-- Lowers a format's `tracer` option, and adds the record with which each of its packets starts.
local layout = require("gen.lower.layout")
local names = require("gen.names")
local parse = require("gen.parse")
local shape = require("gen.lower.shape")
local terms = require("gen.terms")
local unit = require("gen.lower.unit")

local lower = {}

-- As in runtime/packet.h. A field for each running value follows these.
local PACKET = [[
record "TracePacket" {
  { "size", u32, spans = true, doc = "The bytes of its records." },
  { "stream", u32, sets = "stream", doc = "Which tracer wrote it." },
  { "sequence", u32, sets = "packet_sequence", doc = "Counts the stream's packets, from 0." },
  { "dropped", u32, sets = "packet_dropped", doc = "The records that the stream has lost so far." },
  %s
}
running "stream" { role = "stream" }
running "packet_sequence" { role = "sequence" }
running "packet_dropped" { role = "dropped" }]]
local OWN_FIELDS = { size = true, stream = true, sequence = true, dropped = true }

lower.OF_PACKETS = { stream = true, packet_sequence = true, packet_dropped = true }

---@param report Report
---@param node Node?
---@return TracerOptions?
function lower.options(report, node)
  if not node or node.kind == "boolean" then
    return node and node.value and {} or nil
  elseif node.kind ~= "table" then
    return report:add(
      node.at,
      '"tracer" must be true, false or a table',
      "tracer = { packets = true }"
    )
  end
  shape.no_more_items(report, node, 0)
  return shape.options(report, node, { packets = "boolean", clock_hook = "boolean" }, "a tracer")
end

-- The running value that a field changes, if any.
---@param f Field
---@return string?
function lower.running_of(f)
  return f.delta or f.wraps or f.sets
end

-- The running values that the header and the file's records change, and the first version in which
-- anything changes each. They are in the order of those versions, and then of first mention, so that
-- a new version leaves the packets of the old ones as they are.
---@param format Format
---@return string[], table<string, integer>
function lower.running_values(format)
  local list, since = {}, {}
  for _, version in ipairs(format.read_versions) do
    for _, owner in ipairs({ format.file, format.header.unit }) do
      for _, variant in ipairs(owner.variants) do
        for _, f in ipairs(variant ~= format.packet and variant.fields or {}) do
          local name = lower.running_of(f)
          local is_there = terms.allow(variant.terms, version) and terms.allow(f.terms, version)
          if
            name
            and not since[name]
            and (is_there or version == format.versions[#format.versions])
          then
            since[name], list[#list + 1] = version, name
          end
        end
      end
    end
  end
  return list, since
end

-- Faults in the generator's own text are the format's.
---@param node Node
---@param at Place
local function place_at(node, at)
  node.at = at
  for _, children in ipairs({ node.args or {}, node.items or {}, node.fields or {} }) do
    for _, child in pairs(children) do
      place_at(child, at)
    end
  end
end

-- It has none of the frame's own fields, since its place in the file says what it is.
---@param spec Spec
---@param declaration Declaration
---@return Variant
local function add_packet(spec, declaration)
  local packet = unit.add_variant(assert(spec.format.file), declaration.name, declaration.at)
  packet.doc = "Follows the header of each packet. Its numbers are little-endian."
  packet.is_packet, packet.resets = true, true
  local scope = layout.scope(spec, packet)
  layout.entries(scope, declaration.body.items, {})
  layout.finish(scope)
  return packet
end

---@param spec Spec
function lower.packet(spec)
  local format, entries = spec.format, {}
  if not (format.tracer and format.tracer.packets and format.file) then
    return
  end
  local running, since = lower.running_values(format)
  for i, name in ipairs(running) do
    if lower.OF_PACKETS[name] then
      return spec.report:add(
        format.at,
        ('packets have a running value "%s" of their own'):format(name),
        "give the spec's another name"
      )
    end
    local field = names.snake(name)
    entries[i] = ('{ "%s", u64, sets = "%s"%s }'):format(
      OWN_FIELDS[field] and "running_" .. field or field,
      name,
      since[name] > (format.versions[1] or 0) and ", since = " .. since[name] or ""
    )
  end
  for _, node in ipairs(assert(parse(PACKET:format(table.concat(entries, ", ")), "", spec.report))) do
    place_at(node, format.at)
    local declaration = { name = node.args[1].value, at = node.at, body = node.args[2] }
    if node.name == "record" then
      format.packet = add_packet(spec, declaration)
    else
      table.insert(spec.listed.running, declaration)
    end
  end
end

return lower
