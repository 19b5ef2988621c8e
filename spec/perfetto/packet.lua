-- A packet, and what it says of the packets after it. Each doc starts with the name in the .proto.

flags "sequence" { STATE_CLEARED = 0, NEEDS_STATE = 1 }

frame "packet" { use "field", unknown = { use "any" }, doc = "TracePacket." }
record "PacketFtrace" { frame = "packet", number = 1, wire = "Len", use "message" { of = "ftrace_bundle" },
  doc = "ftrace_events: what the kernel did on one CPU." }
record "PacketUid" { frame = "packet", number = 3, wire = "Varint", use "varint",
  doc = "trusted_uid: the user of the producer." }
record "PacketClocks" { frame = "packet", number = 6, wire = "Len", use "message" { of = "clock_snapshot" },
  doc = "clock_snapshot: several clocks, read at one moment." }
record "PacketTime" { frame = "packet", number = 8, wire = "Varint", use "varint",
  doc = "timestamp: in nanoseconds, unless its clock says otherwise." }
record "PacketSequence" { frame = "packet", number = 10, wire = "Varint", use "varint",
  doc = "trusted_packet_sequence_id: the writer, whose packets share interned data." }
record "PacketEvent" { frame = "packet", number = 11, wire = "Len", use "message" { of = "event" },
  doc = "track_event." }
record "PacketInterned" { frame = "packet", number = 12, wire = "Len", use "message" { of = "interned" },
  doc = "interned_data: entries for this packet and later ones of its sequence." }
record "PacketFlags" { frame = "packet", number = 13, wire = "Varint", { "value", uleb, flags = "sequence" },
  doc = "sequence_flags." }
record "PacketAfterLoss" { frame = "packet", number = 42, wire = "Varint", use "varint",
  doc = "previous_packet_dropped." }
record "PacketClock" { frame = "packet", number = 58, wire = "Varint", use "varint",
  doc = "timestamp_clock_id." }
record "PacketDefaults" { frame = "packet", number = 59, wire = "Len", use "message" { of = "defaults" },
  doc = "trace_packet_defaults: for the later packets of its sequence." }
record "PacketTrack" { frame = "packet", number = 60, wire = "Len", use "message" { of = "track" },
  doc = "track_descriptor." }
record "PacketSample" { frame = "packet", number = 66, wire = "Len", use "message" { of = "sample" },
  doc = "perf_sample." }
record "PacketPid" { frame = "packet", number = 79, wire = "Varint", use "varint",
  doc = "trusted_pid: the process of the producer." }
record "PacketIsFirst" { frame = "packet", number = 87, wire = "Varint", use "varint",
  doc = "first_packet_on_sequence." }

frame "clock_snapshot" { use "field", unknown = { use "any" }, doc = "ClockSnapshot." }
record "SnapshotClock" { frame = "clock_snapshot", number = 1, wire = "Len", use "message" { of = "clock" },
  doc = "clocks." }
record "SnapshotPrimary" { frame = "clock_snapshot", number = 2, wire = "Varint", use "varint",
  doc = "primary_trace_clock." }

frame "clock" { use "field", unknown = { use "any" }, doc = "ClockSnapshot.Clock." }
record "ClockId" { frame = "clock", number = 1, wire = "Varint", use "varint",
  doc = "clock_id." }
record "ClockTime" { frame = "clock", number = 2, wire = "Varint", use "varint",
  doc = "timestamp." }
record "ClockIsIncremental" { frame = "clock", number = 3, wire = "Varint", use "varint",
  doc = "is_incremental: each packet's time is the change since the last." }
record "ClockUnit" { frame = "clock", number = 4, wire = "Varint", use "varint",
  doc = "unit_multiplier_ns." }

frame "defaults" { use "field", unknown = { use "any" }, doc = "TracePacketDefaults." }
record "DefaultsEvent" { frame = "defaults", number = 11, wire = "Len", use "message" { of = "event" },
  doc = "track_event_defaults, whose fields have the numbers of an event's." }
record "DefaultsSample" { frame = "defaults", number = 12, wire = "Len", use "message" { of = "sample_defaults" },
  doc = "perf_sample_defaults." }
record "DefaultsClock" { frame = "defaults", number = 58, wire = "Varint", use "varint",
  doc = "timestamp_clock_id." }
