-- Emits what lets a program switch the topics of records off, as it runs or when it is compiled.
local names = require("gen.names")
local plan = require("gen.tracer.plan")

local topics = {}

---@param code Code
---@param self Plan
function topics.add_switches(code, self)
  if #self.topics == 0 then
    return
  end
  local holes = plan.holes(self)
  holes.all = names.constant(self.format, "topics")
  for i, topic in ipairs(self.topics) do
    code:add(("#define %s UINT32_C(0x%x)"):format(names.constant(self.format, "topic", topic), 1 << i - 1))
  end
  code:paragraph(
    [[

    /* The topics that are compiled in. Define it yourself to leave some out. */
    #ifndef ${all}
    #define ${all} UINT32_MAX
    #endif

    /* Switches these topics on, and all others off. Any thread may. A new tracer has all on. */
    static inline void ${tracer}_set_topics(${tracer} *tracer, uint32_t topics) {
      TML_STORE_TOPICS(tracer->topics_off, ~topics);
    }

    /* The emit call of a record with a topic is a macro, which tests this first. If it is false, no */
    /* other argument is evaluated. If not, `tracer` is evaluated twice. */
    #define ${on}(tracer, topics) (((${all}) & (topics)) && (~TML_LOAD_TOPICS((tracer)->topics_off) & (${all}) & (topics)))
  ]],
    setmetatable({ on = names.constant(self.format, "tracer_is_on") }, { __index = holes })
  )
end

-- The macro that stands in front of the emit call of a record with a topic.
---@param code Code
---@param self Plan
---@param variant Variant
---@param callee string
function topics.add_macro(code, self, variant, callee)
  local has_more = #plan.parameters(self, variant) > 1
  code:paragraph(
    "#define ${call}(tracer${dots}) tml_emitted(${on}(tracer, ${topic}) ? ${callee}(tracer${rest}) : TML_OK)",
    {
      call = plan.call(self, variant),
      callee = callee,
      on = names.constant(self.format, "tracer_is_on"),
      topic = names.constant(self.format, "topic", variant.topic),
      dots = has_more and ", ..." or "",
      rest = has_more and ", __VA_ARGS__" or "",
    }
  )
end

return topics
