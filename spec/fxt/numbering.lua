-- The order of the C constants, which programs have compiled in. Add new names at the end.

numbering "arg" {
  "NullArg", "Int32Arg", "Uint32Arg", "Int64Arg", "Uint64Arg", "DoubleArg", "StringArg",
  "PointerArg", "KoidArg", "BoolArg", "BlobArg",
}

numbering "record" {
  "Padding", "ProviderInfo", "ProviderSection", "ProviderEvent", "Magic", "Initialization",
  "String", "Thread", "Event", "Blob", "UserspaceObject", "KernelObject", "LegacyContextSwitch",
  "ContextSwitch", "Wakeup", "Log", "Module", "Mapping", "Backtrace", "LargeBlob",
  "LargeAttachment",
}
