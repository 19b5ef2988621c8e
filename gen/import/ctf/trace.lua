-- Puts the blocks of the metadata together: a trace has kinds of stream, and those have events.
local fault = require("gen.import.ctf.fault")
local types = require("gen.import.ctf.types")

local MAX_STREAMS, MAX_EVENTS = 256, 8000

---@class CtfTrace
---@field block CtfBlock
---@field order "le"|"be"
---@field env table<string, integer|string>
---@field clocks CtfBlock[]
---@field streams CtfStream[]

---@class CtfStream
---@field block CtfBlock
---@field id integer
---@field events CtfEvent[]
---@field has_event table<string, true> By name.

---@class CtfEvent
---@field block CtfBlock
---@field id integer
---@field name string

---@param blocks table<string, CtfBlock[]>
---@return CtfBlock
local function trace_block(blocks)
  local block = blocks.trace[1] or fault(0, "it has no `trace` block, so it is no CTF metadata")
  local major, minor = types.number(block, "major"), types.number(block, "minor")
  if blocks.trace[2] then
    fault(blocks.trace[2].line, "there is already a `trace` block, on line %d", block.line)
  elseif not types.byte_order(block) then
    fault(block.line, 'a trace needs a "byte_order": le or be')
  elseif (major or 1) > 1 then
    fault(block.line, "this is CTF %d.%d; only CTF 1.8 is read", major, minor or 0)
  end
  return block
end

-- Adds a stream or an event to its siblings, by its id.
---@param siblings table<integer, CtfStream|CtfEvent>
---@param made CtfStream|CtfEvent
local function claim_id(siblings, made)
  local block, other = made.block, siblings[made.id]
  if other then
    fault(block.line, "the %s on line %d has the same id", block.kind, other.block.line)
  end
  siblings[made.id] = made
end

---@param blocks table<string, CtfBlock[]>
---@return CtfTrace
local function assemble(blocks)
  local block = trace_block(blocks)
  local trace = {
    block = block,
    order = types.byte_order(block),
    env = {},
    clocks = blocks.clock,
    streams = {},
  }
  local excess = blocks.stream[MAX_STREAMS + 1] or blocks.event[MAX_EVENTS + 1]
  if excess then
    fault(excess.line, "the limits are %d kinds of stream and %d of event", MAX_STREAMS, MAX_EVENTS)
  end
  for _, env in ipairs(blocks.env) do
    for key, value in pairs(env.values) do
      trace.env[key] = value
    end
  end

  local implicit = { kind = "stream", line = block.line, values = {}, types = {} }
  local streams, events = {}, {}
  for i, given in ipairs(blocks.stream[1] and blocks.stream or { implicit }) do
    local id = types.number(given, "id") or 0
    trace.streams[i] = { block = given, id = id, events = {}, has_event = {} }
    events[trace.streams[i]] = {}
    claim_id(streams, trace.streams[i])
  end
  for _, given in ipairs(blocks.event) do
    local stream_id = types.number(given, "stream_id")
      or not trace.streams[2] and trace.streams[1].id
    local stream = streams[stream_id]
      or fault(given.line, 'no stream has this event\'s "stream_id"')
    local name = given.values.name or fault(given.line, 'an event needs a "name"')
    local event = { block = given, id = types.number(given, "id") or 0, name = tostring(name) }
    claim_id(events[stream], event)
    table.insert(stream.events, event)
    stream.has_event[event.name] = true
  end
  return trace
end

return assemble
