-- What each event is on a timeline. CTF does not say, so this goes by the names that LTTng and
-- `perf data convert` give events and fields. Any other event is an instant.
local Sheet = require("gen.import.ctf.layout")
local names = require("gen.import.ctf.names")

local rows = {}

local MAX_ROW_WIDTH = 100

-- An event while its rows are made.
---@class CtfRowScope
---@field framing CtfFraming
---@field name string
---@field fields table<string, CtfSlot>
---@field context table<string, CtfSlot>
---@field thread string? The source of the thread that it happened on.
---@field process string?
---@field cpu string?

---@param entry CtfEntry?
---@return string?
local function wire(entry)
  return entry and ('wire "%s"'):format(entry.name)
end

---@param event CtfRowScope
---@param ... string
---@return string?
local function number(event, ...)
  return wire((Sheet.find(event.fields, ...)))
end

---@param event CtfRowScope
---@param name string
---@return string?
local function text(event, name)
  return wire(Sheet.find_text(event.fields, name))
end

-- A table of the spec, with a line for each part if they are too long for one.
---@param parts string[]
---@return string
local function table_of(parts)
  local line = table.concat(parts, ", ")
  if #line <= MAX_ROW_WIDTH then
    return parts[1] and ("{ %s }"):format(line) or "{}"
  end
  return ("{\n  %s,\n}"):format((table.concat(parts, ",\n"):gsub("\n", "\n  ")))
end

-- Members are pairs of a name and a source. One with no source is left out.
---@param members [string, string?][]
---@return string
local function braces(members)
  local parts = {}
  for _, member in ipairs(members) do
    parts[#parts + 1] = member[2] and ("%s = %s"):format(member[1], member[2]) or nil
  end
  return table_of(parts)
end

-- A row on the event's own thread.
---@param event CtfRowScope
---@param target string
---@param ... [string, string?]
---@return string
local function on_thread(event, target, ...)
  return target .. " " .. braces({ { "process", event.process }, { "thread", event.thread }, ... })
end

---@param name string?
---@param thread string?
---@param process string?
---@return string?
local function thread_name(name, thread, process)
  local members = { { "name", name }, { "thread", thread }, { "process", process } }
  return name and thread and "ThreadName " .. braces(members) or nil
end

-- The states of Linux's threads: their values, their letters, and the model's name. A thread that
-- is preempted has the bit above the kernel's last state, which has moved between releases.
local STATES = {
  { "0", "R", "Ready" },
  { "256, 512, 1024, 2048, 4096", "R+", "Ready" },
  { "1", "S" },
  { "2, 258", "D" },
  { "4", "T", "Suspended" },
  { "8", "t", "Suspended" },
  { "16", "X", "Dead" },
  { "32", "Z", "Dead" },
  { "128, 1026", "I" },
}

---@param event CtfRowScope
---@param column integer
---@return string?
local function state_of(event, column)
  local entry, slot = Sheet.find(event.fields, "prev_state")
  if not (entry and slot and slot.type.size >= 16) then
    return nil
  end
  local cases = {}
  for _, state in ipairs(STATES) do
    cases[#cases + 1] = state[column]
      and ('when(is("%s", %s)) { "%s" }'):format(entry.name, state[1], state[column])
  end
  return "first " .. table_of(cases)
end

---@param event CtfRowScope
---@return string[]?
local function switch(event)
  local next_thread = number(event, "next_tid", "next_pid")
  local args = {
    { "prev_comm", text(event, "prev_comm") },
    { "prev_state", state_of(event, 2) },
    { "next_comm", text(event, "next_comm") },
  }
  local members = {
    { "cpu", event.cpu },
    { "thread", next_thread },
    { "priority", number(event, "next_prio") },
    { "outgoing", number(event, "prev_tid", "prev_pid") },
    { "outgoing_priority", number(event, "prev_prio") },
    { "outgoing_state", state_of(event, 3) },
    { "args", braces(args) },
  }
  return next_thread
    and { "Switch " .. braces(members), thread_name(text(event, "next_comm"), next_thread) }
end

---@param event CtfRowScope
---@return string[]?
local function waking(event)
  local woken = number(event, "tid", "pid")
  local members = {
    { "cpu", number(event, "target_cpu") or event.cpu },
    { "thread", woken },
    { "priority", number(event, "prio") },
    { "args", braces({ { "comm", text(event, "comm") }, { "waker", event.thread } }) },
  }
  return woken and { "Waking " .. braces(members) }
end

-- An event that is there to tell a thread's name and process, so that any cut keeps it.
---@param name string
---@return fun(event: CtfRowScope): string[]?
local function naming(name)
  return function(event)
    local row = thread_name(text(event, name), number(event, "tid"), number(event, "pid"))
    return row and { row }
  end
end

---@param event CtfRowScope
---@return string[]
local function fork(event)
  local thread, process = number(event, "child_tid"), number(event, "child_pid")
  return { on_thread(event, "Instant"), thread_name(text(event, "child_comm"), thread, process) }
end

-- A span is called after the part of the event's name that its pattern captures, or else after a field.
---@param category string
---@param field string?
---@return fun(event: CtfRowScope, part: string): string[]
local function begins(category, field)
  return function(event, part)
    local name = field and (text(event, field) or number(event, field)) or names.quote(part)
    return { on_thread(event, "Begin", { "name", name }, { "category", names.quote(category) }) }
  end
end

-- For the names that old kernels and tracers use, which others use too: they hold only in a stream
-- that has, or that lacks, some other event.
---@param other string
---@param is_there boolean
---@param make fun(event: CtfRowScope, part: string): string[]?
---@return fun(event: CtfRowScope, part: string): string[]?
local function given(other, is_there, make)
  return function(event, part)
    return (event.framing.stream.has_event[other] == true) == is_there and make(event, part) or nil
  end
end

---@param event CtfRowScope
---@return string[]
local function ends(event)
  return { on_thread(event, "End") }
end

-- Of perf's events, a tracepoint has the fields that are common to those, and any other is a sample.
---@param event CtfRowScope
---@return string[]?
local function sample(event)
  local chain = event.fields.perf_callchain
  local stack = chain and chain.entry and chain.entry.type:find("^array%(u") and wire(chain.entry)
  return number(event, "perf_ip")
      and not number(event, "common_type")
      and {
        on_thread(
          event,
          "Sample",
          { "cpu", event.cpu },
          { "weight", number(event, "perf_period") },
          { "stack", stack or nil }
        ),
      }
    or nil
end

-- The first whose pattern matches an event's name, and that gives rows, holds.
---@type [string, fun(event: CtfRowScope, part: string): string[]?][]
local KNOWN = {
  { "^sched_switch$", switch },
  { "^sched:sched_switch$", switch },
  { "^sched_waking$", waking },
  { "^sched:sched_waking$", waking },
  { "^sched_wakeup$", given("sched_waking", false, waking) },
  { "^sched:sched_wakeup$", given("sched:sched_waking", false, waking) },
  { "^sched_wakeup_new$", waking },
  { "^sched:sched_wakeup_new$", waking },
  { "^sched_process_fork$", fork },
  { "^lttng_statedump_process_state$", naming("name") },
  { "^perf_comm$", naming("comm") },
  { "^syscall_entry_(.+)", begins("syscall") },
  { "^compat_syscall_entry_(.+)", begins("syscall") },
  { "^syscalls:sys_enter_(.+)", begins("syscall") },
  { "^raw_syscalls:sys_enter$", begins("syscall", "id") },
  { "^sys_(.+)", given("exit_syscall", true, begins("syscall")) },
  { "^compat_sys_(.+)", given("exit_syscall", true, begins("syscall")) },
  { "^exit_syscall$", ends },
  { "^syscall_exit_.", ends },
  { "^compat_syscall_exit_.", ends },
  { "^syscalls:sys_exit_.", ends },
  { "^raw_syscalls:sys_exit$", ends },
  { "^lttng_ust_cyg_profile[_fast]*:func_entry$", begins("function", "addr") },
  { "^lttng_ust_cyg_profile[_fast]*:func_exit$", ends },
  { "", sample },
}

-- A kernel's events seldom name their thread. Each stream is one CPU, so it is the thread that the
-- stream's last switch went to.
---@param framing CtfFraming
---@param name string
---@param fields table<string, CtfSlot>
function rows.follow_thread(framing, name, fields)
  local next_thread = name == "sched_switch" and Sheet.find(fields, "next_tid")
  if next_thread and not Sheet.find(framing.context, "tid", "vtid") then
    next_thread.sets, framing.running.thread = "thread", true
  end
end

-- The rows of one event.
---@param framing CtfFraming
---@param name string
---@param fields table<string, CtfSlot>
---@return string[]
function rows.of(framing, name, fields)
  local context, running = framing.context, framing.running
  local event = { framing = framing, name = name, fields = fields, context = context }
  event.cpu = running.cpu and 'running "cpu"'
  event.process = wire((Sheet.find(context, "pid", "vpid"))) or number(event, "perf_pid")
  event.thread = wire((Sheet.find(context, "tid", "vtid")))
    or number(event, "perf_tid")
    or running.thread and 'first { running "thread", 0 }'
    or event.process

  local made = nil
  for _, known in ipairs(KNOWN) do
    local part = not made and name:match(known[1])
    made = made or part and known[2](event, part)
  end
  made = made or { on_thread(event, "Instant") }
  made[#made + 1] =
    thread_name(wire(Sheet.find_text(context, "procname")), event.thread, event.process)
  return made
end

return rows
