-- Tracks, and the events on them. Each doc starts with the name in the .proto.

frame "track" { use "field", unknown = { use "any" }, doc = "TrackDescriptor." }
record "TrackUuid" { frame = "track", number = 1, wire = "Varint", use "varint",
  doc = "uuid." }
record "TrackName" { frame = "track", number = 2, wire = "Len", use "string",
  doc = "name." }
record "TrackProcess" { frame = "track", number = 3, wire = "Len", use "message" { of = "process" },
  doc = "process: it is this process's own track." }
record "TrackThread" { frame = "track", number = 4, wire = "Len", use "message" { of = "thread" },
  doc = "thread: it is this thread's own track." }
record "TrackParent" { frame = "track", number = 5, wire = "Varint", use "varint",
  doc = "parent_uuid." }
record "TrackCounter" { frame = "track", number = 8, wire = "Len", use "message" { of = "counter" },
  doc = "counter: its events are the values of a counter." }
record "TrackStaticName" { frame = "track", number = 10, wire = "Len", use "string",
  doc = "static_name." }
record "TrackChildOrder" { frame = "track", number = 11, wire = "Varint", use "varint",
  doc = "child_ordering." }
record "TrackRank" { frame = "track", number = 12, wire = "Varint", use "varint",
  doc = "sibling_order_rank." }
record "TrackProcessOrder" { frame = "track", number = 19, wire = "Varint", { "value", uleb, enum = "order" },
  doc = "process_ordering." }
record "TrackThreadOrder" { frame = "track", number = 20, wire = "Varint", { "value", uleb, enum = "order" },
  doc = "thread_ordering." }

enum "order" { Unspecified = 0, ByRank = 1 }

frame "process" { use "field", unknown = { use "any" }, doc = "ProcessDescriptor." }
record "ProcessPid" { frame = "process", number = 1, wire = "Varint", use "varint",
  doc = "pid." }
record "ProcessArgument" { frame = "process", number = 2, wire = "Len", use "string",
  doc = "cmdline: one word of it." }
record "ProcessName" { frame = "process", number = 6, wire = "Len", use "string",
  doc = "process_name." }
record "ProcessStart" { frame = "process", number = 7, wire = "Varint", use "varint",
  doc = "start_timestamp_ns." }
record "ProcessLabel" { frame = "process", number = 8, wire = "Len", use "string",
  doc = "process_labels." }

frame "thread" { use "field", unknown = { use "any" }, doc = "ThreadDescriptor." }
record "ThreadPid" { frame = "thread", number = 1, wire = "Varint", use "varint",
  doc = "pid." }
record "ThreadTid" { frame = "thread", number = 2, wire = "Varint", use "varint",
  doc = "tid." }
record "ThreadName" { frame = "thread", number = 5, wire = "Len", use "string",
  doc = "thread_name." }

frame "counter" { use "field", unknown = { use "any" }, doc = "CounterDescriptor." }
record "CounterBuiltin" { frame = "counter", number = 1, wire = "Varint", use "varint",
  doc = "type: 1 is the thread's CPU time, and 2 its instructions." }
record "CounterUnit" { frame = "counter", number = 3, wire = "Varint", use "varint",
  doc = "unit: 1 is nanoseconds, 2 a count and 3 bytes." }
record "CounterMultiplier" { frame = "counter", number = 4, wire = "Varint", use "varint",
  doc = "unit_multiplier." }
record "CounterIsIncremental" { frame = "counter", number = 5, wire = "Varint", use "varint",
  doc = "is_incremental: each value is the change since the last." }
record "CounterUnitName" { frame = "counter", number = 6, wire = "Len", use "string",
  doc = "unit_name." }

enum "kind" { Unspecified = 0, Begin = 1, End = 2, Instant = 3, Counter = 4 }

frame "event" { use "field", unknown = { use "any" }, doc = "TrackEvent." }
record "EventCategory" { frame = "event", number = 3, wire = "Varint", use "varint",
  doc = "category_iids: an interned category." }
record "EventAnnotation" { frame = "event", number = 4, wire = "Len", use "message" { of = "annotation" },
  doc = "debug_annotations: an argument." }
record "EventKind" { frame = "event", number = 9, wire = "Varint", { "value", uleb, enum = "kind" },
  doc = "type." }
record "EventName" { frame = "event", number = 10, wire = "Varint", use "varint",
  doc = "name_iid: an interned name." }
record "EventTrack" { frame = "event", number = 11, wire = "Varint", use "varint",
  doc = "track_uuid." }
record "EventExtraValue" { frame = "event", number = 12, wire = "Varint", use "varint",
  doc = "extra_counter_values." }
record "EventInlineCategory" { frame = "event", number = 22, wire = "Len", use "string",
  doc = "categories." }
record "EventInlineName" { frame = "event", number = 23, wire = "Len", use "string",
  doc = "name." }
record "EventInteger" { frame = "event", number = 30, wire = "Varint", use "varint",
  doc = "counter_value." }
record "EventExtraTrack" { frame = "event", number = 31, wire = "Varint", use "varint",
  doc = "extra_counter_track_uuids." }
record "EventLocation" { frame = "event", number = 34, wire = "Varint", use "varint",
  doc = "source_location_iid." }
record "EventReal" { frame = "event", number = 44, wire = "Fixed64", use "double",
  doc = "double_counter_value." }
record "EventFlow" { frame = "event", number = 47, wire = "Fixed64", use "fixed64",
  doc = "flow_ids." }
record "EventLastFlow" { frame = "event", number = 48, wire = "Fixed64", use "fixed64",
  doc = "terminating_flow_ids." }
record "EventStack" { frame = "event", number = 56, wire = "Varint", use "varint",
  doc = "callstack_iid." }

frame "annotation" { use "field", unknown = { use "any" }, depth = 64, doc = "DebugAnnotation." }
record "AnnotationName" { frame = "annotation", number = 1, wire = "Varint", use "varint",
  doc = "name_iid: an interned name." }
record "AnnotationBool" { frame = "annotation", number = 2, wire = "Varint", use "varint",
  doc = "bool_value." }
record "AnnotationUnsigned" { frame = "annotation", number = 3, wire = "Varint", use "varint",
  doc = "uint_value." }
record "AnnotationSigned" { frame = "annotation", number = 4, wire = "Varint", use "varint",
  doc = "int_value." }
record "AnnotationReal" { frame = "annotation", number = 5, wire = "Fixed64", use "double",
  doc = "double_value." }
record "AnnotationInlineText" { frame = "annotation", number = 6, wire = "Len", use "string",
  doc = "string_value." }
record "AnnotationPointer" { frame = "annotation", number = 7, wire = "Varint", use "varint",
  doc = "pointer_value." }
record "AnnotationJson" { frame = "annotation", number = 9, wire = "Len", use "string",
  doc = "legacy_json_value." }
record "AnnotationInlineName" { frame = "annotation", number = 10, wire = "Len", use "string",
  doc = "name." }
record "AnnotationMember" { frame = "annotation", number = 11, wire = "Len", use "message" { of = "annotation" },
  doc = "dict_entries." }
record "AnnotationItem" { frame = "annotation", number = 12, wire = "Len", use "message" { of = "annotation" },
  doc = "array_values." }
record "AnnotationText" { frame = "annotation", number = 17, wire = "Varint", use "varint",
  doc = "string_value_iid: an interned string." }
