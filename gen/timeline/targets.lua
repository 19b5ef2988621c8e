-- What a row can make, and the members of each.
local arrays = require("gen.arrays")
local names = require("gen.names")

local targets = {}

---@class Target
---@field members string[]
---@field needs string[] Each is a member, or several of which one will do.
---@field is_item boolean? It is part of an event, made from an item of an array.
---@field is_timeless boolean?

---@param members string
---@param needs string[]?
---@return Target
local function target(members, needs)
  return { members = arrays.of_words(members), needs = needs or {} }
end

local EVENT = "name category process thread "

---@type table<string, Target>
targets.named = {
  Begin = target(EVENT .. "stack"),
  End = target(EVENT .. "stack"),
  Span = target(EVENT .. "stack start stop duration", { "start stop duration" }),
  AsyncBegin = target(EVENT .. "stack id", { "id" }),
  AsyncEnd = target(EVENT .. "stack id", { "id" }),
  Instant = target(EVENT .. "stack scope id"),
  Counter = target(EVENT .. "id value"),
  FlowBegin = target(EVENT .. "id", { "id" }),
  FlowStep = target(EVENT .. "id", { "id" }),
  FlowEnd = target(EVENT .. "id", { "id" }),
  Sample = target(EVENT .. "stack weight cpu"),
  Switch = target(
    "process thread cpu priority outgoing outgoing_priority outgoing_state",
    { "thread" }
  ),
  Waking = target("process thread cpu priority", { "thread" }),
  ThreadName = target("name process thread", { "name" }),
  ProcessName = target("name process", { "name" }),
  Argument = target("name value"),
  Frame = target("address name file line", { "address name" }),
}
targets.named.ThreadName.is_timeless, targets.named.ProcessName.is_timeless = true, true
targets.named.Argument.is_item, targets.named.Frame.is_item = true, true

-- Other tools' words for a row's, and what to write in their place.
---@type table<string, string>
targets.HINTS = {
  Complete = 'a whole span is a "Span"',
  Slice = 'a whole span is a "Span"',
  FlowStart = 'write "FlowBegin"',
  cat = 'write "category"',
  dur = 'write "duration"',
  ["end"] = 'write "stop", since Lua has taken "end"',
  finish = 'write "stop"',
  pid = 'write "process"',
  tid = 'write "thread"',
  time = "an event has its record's time: give that field `sets`, with the clock's name",
  when = "write where = { field = value, TEST, ... } among the members",
}
targets.HINTS.ts, targets.HINTS.timestamp = targets.HINTS.time, targets.HINTS.time

-- The sorts of value that each member takes. All others take integers.
---@type table<string, table<string, boolean>>
targets.SORTS = {
  name = { text = true, integer = true },
  category = { text = true, integer = true },
  file = { text = true, integer = true },
  value = { integer = true, float = true },
  stack = { list = true },
}

-- The members whose values have names. The numbers are the model's.
---@type table<string, table<string, integer>>
targets.CHOICES = {
  scope = { Thread = 0, Process = 1, Global = 2, Async = 3 },
  -- A thread that is preempted stays "Running" in the model.
  outgoing_state = {
    New = 0,
    Running = 1,
    Ready = 1,
    Suspended = 2,
    Blocked = 3,
    Dying = 4,
    Dead = 5,
  },
  priority = { Idle = -0x80000000 },
  outgoing_priority = { Idle = -0x80000000 },
}

targets.C_CHANGES = { sets = "TML_SETS", delta = "TML_ADDS", wraps = "TML_WRAPS" }

-- A member's name in tml_row.
---@param member string
---@return string
function targets.c_member(member)
  return member == "stop" and "end" or member
end

---@param name string
---@return string
function targets.c_kind(name)
  return "TML_ROW_" .. names.snake(name):upper()
end

return targets
