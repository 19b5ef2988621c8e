---@meta
-- What a format's records mean: running values, a clock, and the rows that put records on a
-- timeline. It is emitted as the tables of runtime/timeline/meaning.h, for the engine to follow.

---@class Timeline
---@field running Running[] In the order of their first mention.
---@field tables TableUse[] Those that the trace does not hold too.
---@field clock Clock?
---@field roles table<string, Running>
---@field meanings table<Variant, RecordMeaning>
---@field has_rows boolean

---@class Running
---@field name string
---@field at Place
---@field doc string?
---@field number integer From 1.
---@field initial integer?
---@field shown_as string? Each timed record shows it, as if it were a field of this name.
---@field is_scoped boolean?
---@field role "scope"|"stream"|"sequence"|"dropped"?
---@field changed_by Leaf[]

---@class TableUse
---@field name string
---@field at Place
---@field number integer From 1.
---@field source Table? Nil if the trace does not hold it.
---@field is_scoped boolean?
---@field skips_zero boolean?

---@class Clock
---@field at Place
---@field ticks Running
---@field rate Source
---@field per Source?
---@field seconds Source?
---@field offset Source?

-- A field of a record, or of a group within it.
---@class Leaf
---@field name string "field", or "group.field".
---@field field Field
---@field owner Variant The record.
---@field holders Field[]? The fields whose groups it lies in, outermost first.

---@class Term
---@field holders Field[]? In a row, its subject may lie in a group, as a leaf does.

---@class RecordMeaning
---@field variant Variant
---@field leaves Leaf[] The stored ones, in wire order.
---@field effects Effect[]
---@field shown Named[] What `events` shows.
---@field rows TimelineRow[]
---@field inner Leaf? The array whose items are records of the trace.

---@class Effect
---@field leaf Leaf
---@field running Running
---@field how "sets"|"delta"|"wraps"

---@class TimelineRow
---@field at Place
---@field target string
---@field where Term[]
---@field is_final boolean?
---@field members Named[] In the order of the target's.
---@field args Named[]

---@class Named
---@field name string Any text.
---@field source Source
---@field beside Running? It is no field of the record, but this value, which is shown beside them.

-- The first of these that is present.
---@alias Source Operand[]

---@class Operand
---@field from "field"|"header"|"running"|"number"|"text"|"argument"
---@field terms Term[] It is absent unless they hold.
---@field leaf Leaf? For a running value: a field that changes it, which gives its type.
---@field running Running?
---@field number integer?
---@field text string? For a number: the name by which the spec gave it.
---@field table TableUse? It is an id, and stands for its entry.
---@field of_entry Operand? The field of the entry's record that it stands for.
---@field as "bool"|"koid"?
