---@meta
-- The spec language, for editors that use lua-language-server: completion, hover and warnings.
-- The generator does not read this file. docs/reference/spec-language.md is the manual.
-- luacheck: ignore

---@class Scalar A built-in number type.
---@class Test
---@class Entry
---@class Source Where an event's member comes from.

---@alias Holds "label"|"user"|"symbol"|"path"|"address"|"command"|"host"|"clock"|"memory"|"payload"
---@alias Type Scalar|Entry|string
---@alias Entries (Field|Entry)[]

---@class Presence
---@field since? integer The first version that has it.
---@field before? integer The first version that no longer has it.
---@field when? Test|Test[] It is present only if these hold.
---@field doc? string One line, for the C comment and the reference.

---@class Meaning
---@field enum? string The enum that names its values.
---@field flags? string The flags that name its bits.
---@field index? string The table in which it is an id.
---@field holds? Holds What it tells of the traced program. Redaction reads this.
---@field show? "hex"|"number"|"line" How a dump prints it.
---@field max? integer The greatest value that is valid.
---@field width? integer The bytes that a uleb is padded to.

-- `{ "name", type, ... }`, or in a word `{ "name", offset, width, ... }`.
---@class Field: Presence, Meaning
---@field [integer] Type|integer
---@field tag? boolean In a frame: its value chooses the record.
---@field exported? boolean For a tag: C gets a constant for each record's value.
---@field escape? integer For a tag: the value which says that its long form follows.
---@field repeats? string It holds the same value as this earlier field.
---@field is? integer It always has this value.
---@field default? integer|string What it reads as where it is absent. Old emit calls write this.
---@field common? boolean It is kept in the frame's struct, under one name for all records.
---@field optional? boolean A dump leaves it out when it is 0.
---@field delta? string The total, such as "time", whose change it holds. Emit calls take the total.
---@field sets? string The running value that it replaces.
---@field wraps? string The running value whose low bits it holds.
---@field means? "reserved"|"time"|"text" What it is, where its type does not say.
---@field shown_as? string Its name in `events` and among an event's arguments.
---@field hidden? boolean It is no argument, and `events` leaves it out.
---@field records? boolean For an array: its items are records of the trace.
---@field spans? boolean It counts the bytes of the records that follow.
---@field or_shortest? boolean It may also be unpadded.
---@field signed? boolean For bits.
---@field len? string|integer|Entry For bytes: an earlier field, a number, or `rest`.
---@field count? string|integer|Entry For an array: the same, or `popcount "param"`.
---@field nul? boolean For bytes: a NUL ends them.
---@field align? integer For bytes: zeros follow, up to a multiple of this.
---@field from_end? boolean For a group, or a number that `repeats`: it ends the region.

---@class HeaderBody
---@field [integer] Field|Entry They follow the suffix.
---@field prefix? string
---@field version? Scalar
---@field suffix? string
---@field sets_order? boolean Its constants tell the byte order.

---@class TracerBody
---@field packets? boolean Each flush is a packet that stands alone.
---@field clock_hook? boolean Emit calls take no time, and ask a hook for it.

---@class FormatBody
---@field language integer The version of the spec language: 1.
---@field doc? string
---@field versions? integer[] Rising.
---@field label? string What goes before a version's number in messages and dumps.
---@field header? HeaderBody A file's first bytes.
---@field byte_order? "either" A header or a record with `sets_order` tells which.
---@field file? string The frame whose records fill a file after its header.
---@field params? Field[] What a decoder must be told.
---@field upgrade? boolean False if versions differ in more than the spec says.
---@field tracer? boolean|TracerBody Generate emit calls and a resolving reader.

---@class FrameBody
---@field [integer] Field|Entry
---@field doc? string
---@field unknown? "keep"|"reject"|Entries What becomes of a record that the spec lacks, or its entries.
---@field depth? integer It may hold arrays of itself, this deep at most.

-- It also gives a value to each of the frame's tags, as in `number = 3`.
---@class RecordBody: Presence
---@field [integer] Field|Entry
---@field [string] any
---@field doc string
---@field frame? string
---@field head? Entries|Entry Bits that the frame's word left free.
---@field after? Entries Fields that follow the frame's own.
---@field outer? boolean It stands between batches.
---@field sets_order? boolean Its constants tell the byte order of all that follows.
---@field topic? string Its emit call can be turned off, with the others of this topic.
---@field shown_as? string Its name in `events` and on the timeline.
---@field resets? boolean It empties the tables and running values, or the scoped ones.
---@field continues? boolean It belongs to the record before it.
---@field filler? boolean It is padding or a mark.

---@class GroupBody
---@field [integer] Field|Entry
---@field doc? string
---@field takes? string[] Parameters, which each `use` gives. Write one as "{name}" in a string, or bare, with a capital.
---@field standalone? boolean It gets decode and encode calls of its own.
---@field depth? integer It may hold arrays of itself, this deep at most.

---@class TableBody
---@field doc? string
---@field defined_by? string The record that defines an entry.
---@field key? string Its field that is the id.
---@field value? string Its field that the id stands for.
---@field external? boolean No record defines it: `--table` does.
---@field scoped? boolean Each value of the scope has its own.
---@field skips_zero? boolean An entry of the id 0 is ignored.

---@alias Value Source|Entry|string|integer|boolean

-- The members of an event. docs/reference/timeline.md says which event has which.
---@class Members
---@field where? Test|table The values that fields must have, and tests.
---@field final? boolean If it applies, the record's later rows do not.
---@field args? table The arguments. Without it, they are the fields that no member takes.
---@field [string] Value

---@class TimelineBody: Members
---@field [integer] Entry

---@class TypeBody: Meaning
---@field [1] Scalar
---@field means? "reserved"|"time"
---@field delta? string
---@field sets? string
---@field wraps? string
---@field doc? string

---@class RegionBody
---@field [integer] Field|Entry
---@field len string|string[]|Entry The field that holds the length, its low and high parts, or `rest`.
---@field used? string The field that holds the length of all but its padding.
---@field unit? integer|Entry The bytes that one unit of the length stands for, or `bit`.

-- It also holds one kind with its equations, and those of the members that all events share.
---@class MapBody
---@field [integer] any
---@field [string] any
---@field needs? string[] The context that the record must have.
---@field fill? string[] Wire fields that the writer supplies.
---@field given? table<string, boolean> Facts that must be so.
---@field where? table<string, integer|string> Wire fields that must have these values.
---@field stateless? boolean The record changes no state, and so needs no hand-written handler.
---@field quick? boolean The record is listed in FORMAT_quick.h, for a reader to make its fast path from.
---@field yields_to? string|string[] Records whose rows are tried first.
---@field alias_of? string It is chosen only for an event that came from this very record.

-- The format itself. A spec has one.
---@param name string
---@return fun(body: FormatBody)
function format(name) end

-- What surrounds each record: tags, perhaps a length, and `body`.
---@param name string
---@return fun(body: FrameBody)
function frame(name) end

-- One of a frame's records.
---@param name string
---@return fun(body: RecordBody)
function record(name) end

-- Fields to `use` in records, or to be the type of a field.
---@param name string
---@return fun(body: GroupBody)
function group(name) end

-- A number type with options of its own.
---@param name string
---@return fun(body: TypeBody)
function type(name) end

-- Names for values.
---@param name string
---@return fun(body: table<string, integer|string>)
function enum(name) end

-- Names for bit numbers.
---@param name string
---@return fun(body: table<string, integer|string>)
function flags(name) end

-- Entries that one record defines, and other fields refer to by id.
---@param name string
---@return fun(body: TableBody)
function table(name) end

-- The running value that is the format's time.
---@param name string
---@return fun(body: { rate: Value, per?: Value, seconds?: Value, offset?: Value, doc?: string })
function clock(name) end

---@class RunningBody
---@field doc? string
---@field initial? integer What it starts at.
---@field shown_as? string Each timed record shows it, as if it were a field of this name.
---@field scoped? boolean Each value of the scope has its own.
---@field role? "scope"|"stream"|"sequence"|"dropped"

---@class RunningValue: Source
---@overload fun(body: RunningBody)

-- As a declaration, more about a running value. As a source, its value.
---@param name string
---@return RunningValue
function running(name) end

-- The events that a record puts on a timeline.
---@param name string
---@return fun(body: TimelineBody)
function timeline(name) end

-- The order of the C constants of a frame's records, or of the kinds of `events`.
---@param name string
---@return fun(names: string[])
function numbering(name) end

-- What all events share.
---@param name string
---@return fun(body: { [integer]: table, doc?: string, frame?: string, strings?: string, stacks?: string, context?: string[], facts?: table[] })
function events(name) end

-- The options of a member, such as states.
---@param name string
---@return fun(body: { [integer]: string|table, doc?: string, prefix?: string })
function choice(name) end

-- The members of one or more kinds.
---@param name string
---@return fun(body: { [integer]: table, doc?: string })
function detail(name) end

-- A kind of event.
---@param name string
---@return fun(body: { detail?: string, doc?: string, label?: string, rows?: boolean })
function kind(name) end

-- A row that joins a record to a kind, and is read in both directions.
---@param name string
---@return fun(body: MapBody)
function map(name) end

---@class Use: Entry
---@overload fun(parameters: table): Entry

-- A group's entries, as if they were written here.
---@param group string
---@return Use
function use(group) end

-- An integer that is cut into bits.
---@param scalar Scalar
---@return fun(bits: Entries): Entry
function word(scalar) end

-- Entries that are present only if the tests hold, or with `more` if bytes are left.
---@param ... Test
---@return fun(entries: (Field|Value)[]): Entry
function when(...) end

-- Entries whose length a field gives.
---@param body RegionBody
---@return Entry
function region(body) end

-- Zeros, up to a multiple of this many bytes from the start of the innermost region.
---@param size integer
---@return Entry
function align(size) end

-- A list of numbers, groups or frames. Its field needs a `count`.
---@param item Scalar|string
---@return Entry
function array(item) end

-- As many as the bits that are set in a param.
---@param param string
---@return Entry
function popcount(param) end

-- A header's version, in ASCII.
---@param digits integer
---@return Scalar
function decimal(digits) end

-- An earlier field or a param has one of these values.
---@param field string
---@param ... integer|string|boolean
---@return Test
function is(field, ...) end

-- An earlier field or a param has none of these values.
---@param field string
---@param ... integer|string|boolean
---@return Test
function isnt(field, ...) end

-- An earlier field or a param has any of these flags.
---@param field string
---@param ... integer|string|boolean
---@return Test
function has(field, ...) end

-- An earlier field or a param has none of these flags.
---@param field string
---@param ... integer|string|boolean
---@return Test
function lacks(field, ...) end

-- An earlier field or a param is this or more.
---@param field string
---@param value integer|string
---@return Test
function atleast(field, value) end

-- An earlier field or a param is less than this.
---@param field string
---@param value integer|string
---@return Test
function below(field, value) end

-- One of the record's fields.
---@param name string
---@return Source
function wire(name) end

-- A field of the file's header.
---@param name string
---@return Source
function header(name) end

-- The number in one of the event's arguments, which then is an argument no more.
---@param name string
---@return Source
function argument(name) end

-- The first of these that is present.
---@param sources Value[]
---@return Source
function first(sources) end

-- A number that is the id of a kernel object.
---@param number Source
---@return Source
function koid(number) end

-- A field in which 0 means none.
---@param name string
---@return Source
function nonzero(name) end

-- A member of the context.
---@param name string
---@return Source
function ctx(name) end

-- A fact that earlier records decided.
---@param name string
---@return Source
function memo(name) end

-- The type of a member that lists details.
---@param detail string
---@return Entry
function list(detail) end

---@class Bool: Scalar
---@overload fun(number: Source): Source

body = {} ---@type Entry In a frame: where each record's own fields go.
rest = {} ---@type Entry A length: all that is left of the region.
bit = {} ---@type Entry The unit of a region whose lengths count bits.
more = {} ---@type Test The region has bytes left.
bytes = {} ---@type Entry Text or data. Its field needs a `len`, or `nul`.
uleb = {} ---@type Scalar Unsigned LEB128.
zigzag = {} ---@type Scalar Signed, as zigzag LEB128.
bool = {} ---@type Bool For params, members and arguments only.
u8 = {} ---@type Scalar Unsigned.
u16 = {} ---@type Scalar Unsigned, little-endian.
u16be = {} ---@type Scalar Unsigned, big-endian.
u32 = {} ---@type Scalar Unsigned, little-endian.
u32be = {} ---@type Scalar Unsigned, big-endian.
u64 = {} ---@type Scalar Unsigned, little-endian.
u64be = {} ---@type Scalar Unsigned, big-endian.
i8 = {} ---@type Scalar Signed.
i16 = {} ---@type Scalar Signed, little-endian.
i16be = {} ---@type Scalar Signed, big-endian.
i32 = {} ---@type Scalar Signed, little-endian.
i32be = {} ---@type Scalar Signed, big-endian.
i64 = {} ---@type Scalar Signed, little-endian.
i64be = {} ---@type Scalar Signed, big-endian.
f32 = {} ---@type Scalar IEEE 754, little-endian.
f32be = {} ---@type Scalar IEEE 754, big-endian.
f64 = {} ---@type Scalar IEEE 754, little-endian.
f64be = {} ---@type Scalar IEEE 754, big-endian.

-- The other types of an event's members.
id = {} ---@type Entry A thread or the like, or none.
string = {} ---@type Entry Text.
calls = {} ---@type Entry A stack.
value = {} ---@type Entry A number or text.
attributes = {} ---@type Entry Named values.

-- What a timeline's rows make.
---@alias Event fun(members: Members): Entry
Begin = nil ---@type Event A span begins.
End = nil ---@type Event Its thread's innermost open span ends.
Span = nil ---@type Event A whole span.
AsyncBegin = nil ---@type Event A span that `id` names begins.
AsyncEnd = nil ---@type Event It ends.
Instant = nil ---@type Event A moment.
Counter = nil ---@type Event A value over time.
FlowBegin = nil ---@type Event An arrow starts.
FlowStep = nil ---@type Event It passes by.
FlowEnd = nil ---@type Event It ends.
Sample = nil ---@type Event A sampled stack.
Switch = nil ---@type Event A CPU starts to run a thread.
Waking = nil ---@type Event A thread becomes ready to run.
ThreadName = nil ---@type Event A thread's name.
ProcessName = nil ---@type Event A process's name.
Argument = nil ---@type Event For an array's item: one argument.
Frame = nil ---@type Event For an array's item: one call of a stack.
