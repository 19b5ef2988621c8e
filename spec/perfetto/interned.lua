-- What packets refer to by an id. Each doc starts with the name in the .proto.

frame "interned" { use "field", unknown = { use "any" }, doc = "InternedData." }
record "InternedCategory" { frame = "interned", number = 1, wire = "Len", use "message" { of = "entry" },
  doc = "event_categories." }
record "InternedEventName" { frame = "interned", number = 2, wire = "Len", use "message" { of = "entry" },
  doc = "event_names." }
record "InternedAnnotationName" { frame = "interned", number = 3, wire = "Len", use "message" { of = "entry" },
  doc = "debug_annotation_names." }
record "InternedLocation" { frame = "interned", number = 4, wire = "Len", use "message" { of = "location" },
  doc = "source_locations." }
record "InternedFunction" { frame = "interned", number = 5, wire = "Len", use "message" { of = "entry" },
  doc = "function_names." }
record "InternedFrame" { frame = "interned", number = 6, wire = "Len", use "message" { of = "stack_frame" },
  doc = "frames." }
record "InternedStack" { frame = "interned", number = 7, wire = "Len", use "message" { of = "stack" },
  doc = "callstacks." }
record "InternedBuildId" { frame = "interned", number = 16, wire = "Len", use "message" { of = "entry" },
  doc = "build_ids." }
record "InternedMappingPath" { frame = "interned", number = 17, wire = "Len", use "message" { of = "entry" },
  doc = "mapping_paths." }
record "InternedPath" { frame = "interned", number = 18, wire = "Len", use "message" { of = "entry" },
  doc = "source_paths." }
record "InternedMapping" { frame = "interned", number = 19, wire = "Len", use "message" { of = "mapping" },
  doc = "mappings." }
record "InternedAnnotationText" { frame = "interned", number = 29, wire = "Len", use "message" { of = "entry" },
  doc = "debug_annotation_string_values." }

frame "entry" { use "field", unknown = { use "any" },
  doc = "InternedString, and the messages of names that are like it." }
record "EntryId" { frame = "entry", number = 1, wire = "Varint", use "varint",
  doc = "iid." }
record "EntryText" { frame = "entry", number = 2, wire = "Len", use "string",
  doc = "str, or name." }

frame "location" { use "field", unknown = { use "any" }, doc = "SourceLocation." }
record "LocationId" { frame = "location", number = 1, wire = "Varint", use "varint",
  doc = "iid." }
record "LocationFile" { frame = "location", number = 2, wire = "Len", use "string",
  doc = "file_name." }
record "LocationFunction" { frame = "location", number = 3, wire = "Len", use "string",
  doc = "function_name." }
record "LocationLine" { frame = "location", number = 4, wire = "Varint", use "varint",
  doc = "line_number." }

frame "stack" { use "field", unknown = { use "any" }, doc = "Callstack." }
record "StackId" { frame = "stack", number = 1, wire = "Varint", use "varint",
  doc = "iid." }
record "StackFrameId" { frame = "stack", number = 2, wire = "Varint", use "varint",
  doc = "frame_ids: the outermost is first." }

frame "stack_frame" { use "field", unknown = { use "any" }, doc = "Frame." }
record "FrameId" { frame = "stack_frame", number = 1, wire = "Varint", use "varint",
  doc = "iid." }
record "FrameFunction" { frame = "stack_frame", number = 2, wire = "Varint", use "varint",
  doc = "function_name_id." }
record "FrameMapping" { frame = "stack_frame", number = 3, wire = "Varint", use "varint",
  doc = "mapping_id." }
record "FramePc" { frame = "stack_frame", number = 4, wire = "Varint", use "varint",
  doc = "rel_pc." }
record "FramePath" { frame = "stack_frame", number = 5, wire = "Varint", use "varint",
  doc = "source_path_iid." }
record "FrameLine" { frame = "stack_frame", number = 6, wire = "Varint", use "varint",
  doc = "line_number." }

frame "mapping" { use "field", unknown = { use "any" }, doc = "Mapping." }
record "MappingId" { frame = "mapping", number = 1, wire = "Varint", use "varint",
  doc = "iid." }
record "MappingBuildId" { frame = "mapping", number = 2, wire = "Varint", use "varint",
  doc = "build_id." }
record "MappingStart" { frame = "mapping", number = 4, wire = "Varint", use "varint",
  doc = "start." }
record "MappingEnd" { frame = "mapping", number = 5, wire = "Varint", use "varint",
  doc = "end." }
record "MappingPath" { frame = "mapping", number = 7, wire = "Varint", use "varint",
  doc = "path_string_ids: one part of the path." }
