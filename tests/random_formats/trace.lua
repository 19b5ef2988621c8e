-- A random trace of a random format: its bytes, and what `events` and a timeline must make of them.
local fields = require("fields")
local json = require("json")

local THREADS, STEPS = 3, 14

-- So few that ids are defined again. One record never needs more.
local TABLE_SIZE = 9

-- What a thread does. Its spans all end, and no two of its records have the same time.
local function plan_thread(format, thread, ticks)
  local steps, open, asked = {}, {}, {}
  local function add(name, given, opener)
    local record = format.records[name]
    given.thread = format.threads == "field" and thread or nil
    local step = {
      record = record,
      thread = thread,
      ticks = ticks,
      values = fields.values(record.fields, given),
    }
    steps[#steps + 1], ticks = step, ticks + (given.ticks or 0) + math.random(100)
    if opener then
      opener.stop = step.ticks
    end
    return step
  end
  local function add_edge(name, side, opener)
    return add(
      format.records.Edge and "Edge" or name,
      { side = format.records.Edge and side },
      opener
    )
  end
  while #steps < STEPS or open[1] or asked[1] do
    local choice = #steps >= STEPS and math.random(2) or math.random(#steps == 0 and 8 or 9)
    if choice == 1 and open[1] then
      add_edge("Leave", "Out", table.remove(open))
    elseif choice == 2 and asked[1] then
      local opener = table.remove(asked, math.random(#asked))
      add("Answer", { id = opener.values.id }, opener)
    elseif choice == 3 or choice == 4 then
      table.insert(open, add_edge("Enter", "In"))
    elseif choice == 5 then
      table.insert(asked, add("Ask", { id = 50 * thread + #steps }))
    elseif choice == 6 then
      local step = add("Work", { ticks = math.random(100) })
      step.stop = step.ticks + step.values.ticks
    elseif choice > 6 then
      add(
        choice == 9 and fields.pick({ "Christen", "Tick" }) or fields.pick({ "Mark", "Level" }),
        {}
      )
    end
  end
  return steps
end

-- The threads' steps in blocks, as they lie in the file. Without blocks they go by time.
local function interleave(format, plans)
  local blocks = {}
  while plans[1] do
    local chosen = blocks[1] and math.random(#plans) or 1
    for i, plan in ipairs(format.blocks and {} or plans) do
      chosen = plan[1].ticks < plans[chosen][1].ticks and i or chosen
    end
    local plan, block = plans[chosen], {}
    for i = 1, format.blocks and math.random(6) or 1 do
      block[i] = table.remove(plan, 1)
    end
    table.insert(blocks, block)
    if not plan[1] then
      table.remove(plans, chosen)
    end
  end
  return blocks
end

local Writer = {}
Writer.__index = Writer

function Writer:stamp(ticks)
  local bytes = self.format.stamp.write(ticks, self.scope.ticks)
  self.scope.ticks = ticks
  return bytes
end

-- A record with a size may have bytes that no field takes.
function Writer:framed(number, stamp, body)
  if self.format.is_sized then
    body = body .. (math.random(10) == 1 and "secret" or "")
    body = fields.uleb(#body) .. body
  end
  return string.char(number) .. stamp .. body
end

-- Adds a record to the block, after the entries that it needs.
function Writer:add(record, values)
  local body, in_frame = fields.write(record.fields, values, self), self.format.stamps_frame
  local stamp = (in_frame or record.rows) and self:stamp(self.now) or ""
  self.block = self.block
    .. self:framed(record.number, in_frame and stamp or "", in_frame and body or stamp .. body)
end

-- The id of a value, in the table that a record defines. A new one takes the id that was used least lately.
function Writer:id_of(name, value)
  local entries, key, record = self.scope[name], json.canonical(value), self.format.records[name]
  local entry
  for i = #entries, 1, -1 do
    entry = entry or entries[i].key == key and table.remove(entries, i)
  end
  if not entry then
    entry =
      { key = key, id = #entries < TABLE_SIZE and #entries + 1 or table.remove(entries, 1).id }
    self:add(record, { id = entry.id, [record.fields[2].name] = value })
  end
  table.insert(entries, entry)
  return entry.id
end

-- Gives each step the size of the shortest file that has all of it, and all of its block.
function Writer:add_block(steps)
  local format, thread = self.format, steps[1].thread
  local key = format.threads == "scope" and thread or 0
  self.scopes[key] = not format.resets and self.scopes[key]
    or { ticks = self.origin, String = {}, Stack = {} }
  self.scope, self.block = self.scopes[key], ""
  self.scope.ticks = format.blocks and format.states_time and steps[1].ticks or self.scope.ticks
  for _, step in ipairs(steps) do
    self.now = step.ticks
    if format.is_sized and math.random(12) == 1 then
      self:add({ number = 99, fields = { fields.text({}, "text") } }, { text = "secret" })
    end
    self:add(step.record, step.values)
    step.ends_at = #self.block
  end
  local head = fields.write(format.block, { thread = thread, now = steps[1].ticks })
  if format.blocks == "packet" then
    head = "\100" .. fields.encode("u16", #head + #self.block) .. head
  elseif format.blocks then
    head = self:framed(
      100,
      "",
      head .. (format.blocks == "span" and fields.encode("u16", #self.block) or "")
    )
  end
  local start = self.bytes .. (format.blocks and head or "")
  self.bytes = start .. self.block
  for _, step in ipairs(steps) do
    step.ends_at = #start + step.ends_at
    step.is_safe_at = format.blocks == "packet" and #self.bytes or step.ends_at
  end
end

-- What a step begins on a timeline, if anything.
local function event_of(step, nanoseconds)
  local record, values = step.record, step.values
  local phase = ({ Enter = "X", Edge = "X", Work = "X", Ask = "b", Mark = "i", Level = "C" })[record.name]
  if not phase or values.side == "Out" then
    return nil
  end
  local args = {}
  for _, f in ipairs(record.fields) do
    local value, is_taken =
      values[f.name], (" name thread ticks id stack "):find(" " .. f.name .. " ")
    args[f.name] = not is_taken and value and (f.is_address and ("0x%x"):format(value) or value)
      or nil
  end
  return {
    phase = phase,
    name = values.name or phase == "b" and "request" or record.name,
    thread = step.thread,
    start = step.time,
    stop = nanoseconds(step.stop or step.ticks),
    args = phase == "C" and { value = values.value } or args,
  }
end

local function random_trace(format)
  local function nanoseconds(ticks)
    return ticks * 1000000000 // format.clock.rate
  end
  local first, plans = math.random(1 << math.random(30)), {}
  for thread = 1, THREADS do
    plans[thread] = plan_thread(format, thread, first + (thread - 1) * math.random(100))
  end
  local header = fields.values(format.header, { speed = format.clock.speed, now = first })
  local writer = { format = format, scopes = {}, origin = format.states_time and first or 0 }
  fields.order = format.has_either_order and fields.pick({ "<", ">" }) or "<"
  writer.bytes = "RND"
    .. string.char(format.version)
    .. (format.has_either_order and fields.encode("u16", 0x0102) or "")
    .. fields.write(format.header, header)
  local trace = { steps = {}, events = {}, thread_names = {}, first = nanoseconds(first), last = 0 }
  for _, block in ipairs(interleave(format, plans)) do
    setmetatable(writer, Writer):add_block(block)
    for _, step in ipairs(block) do
      step.time = nanoseconds(step.ticks)
      trace.last = math.max(trace.last, step.time)
      table.insert(trace.steps, step)
      if step.record.name == "Christen" then
        trace.thread_names[step.thread] = step.values.name
      end
      trace.events[#trace.events + 1] = event_of(step, nanoseconds)
    end
  end
  trace.bytes = writer.bytes
  return trace
end

return random_trace
