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
  holes.on = names.constant(self.format, "tracer_is_on")
  holes.switched_on = "~TML_LOAD_TOPICS((tracer)->topics_off)"
  for i, topic in ipairs(self.topics) do
    code:add(
      ("#define %s UINT32_C(0x%x)"):format(names.constant(self.format, "topic", topic), 1 << i - 1)
    )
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
    #define ${on}(tracer, topics) (((${all}) & (topics)) && (${switched_on} & (${all}) & (topics)))
  ]],
    holes
  )
end

-- The expression that makes a call only if its record's topic is on.
---@param self Plan
---@param variant Variant
---@param call string
---@return string
function topics.only_if_on(self, variant, call)
  return ("%s(tracer, %s) ? %s : TML_OK"):format(
    names.constant(self.format, "tracer_is_on"),
    names.constant(self.format, "topic", variant.topic),
    call
  )
end

return topics
