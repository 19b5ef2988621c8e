/* What every part shares: byte spans, statuses and errors. */
#ifndef TML_BASE_H
#define TML_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TML_VERSION "1.0.0"

/* Generated code names the runtime interface that it needs, and compiles against no other. */
#define TML_RUNTIME_INTERFACE 1

#if defined(__GNUC__)
#define TML_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TML_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TML_COLD __attribute__((cold, noinline))
#define TML_HOT_INLINE inline __attribute__((always_inline))
#define TML_MUST_USE __attribute__((warn_unused_result))
#define TML_DEPRECATED(why) __attribute__((deprecated(why)))
#define TML_NO_NULLS __attribute__((nonnull))
#define TML_PRAGMA(text) _Pragma(#text)
#else
#define TML_LIKELY(condition) (condition)
#define TML_UNLIKELY(condition) (condition)
#define TML_COLD
#define TML_HOT_INLINE inline
#define TML_MUST_USE
#define TML_DEPRECATED(why)
#define TML_NO_NULLS
#define TML_PRAGMA(text)
#endif

/* To gcc for Windows, "printf" means one that is older than C99, though mingw brings its own. */
#if defined(__MINGW32__) && !defined(__clang__)
#define TML_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define TML_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define TML_PRINTF(text, first)
#endif

#ifdef __cplusplus
#define TML_STATIC_ASSERT static_assert
#else
#define TML_STATIC_ASSERT _Static_assert
#endif

/* Under a sanitizer, a flattened decoder takes many times as long to compile. */
#if defined(__GNUC__) && !defined(__SANITIZE_ADDRESS__)
#define TML_FLATTEN __attribute__((flatten))
#else
#define TML_FLATTEN
#endif

/* Declarations between these two are public: they have C linkage, and a library exports them. */
#ifdef __cplusplus
#define TML_BEGIN_PUBLIC                                                                           \
  extern "C" {                                                                                     \
  TML_PRAGMA(GCC visibility push(default))
#define TML_END_PUBLIC                                                                             \
  TML_PRAGMA(GCC visibility pop)                                                                   \
  }
#else
#define TML_BEGIN_PUBLIC TML_PRAGMA(GCC visibility push(default))
#define TML_END_PUBLIC TML_PRAGMA(GCC visibility pop)
#endif

#define TML_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#if __STDC_HOSTED__
#include <string.h>
#endif

TML_BEGIN_PUBLIC

#if !__STDC_HOSTED__
/* C compilers call these four even in freestanding code, so every environment has them. */
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
#endif

/* Borrowed bytes, with no terminator. `data` may be NULL when `size` is 0. */
typedef struct tml_bytes {
  const uint8_t *data;
  size_t size;
} tml_bytes;

static inline tml_bytes tml_bytes_of(const void *data, size_t size) {
  tml_bytes bytes = {(const uint8_t *)data, size};
  return bytes;
}

/* The bytes of a string literal. */
#define TML_TEXT(literal) tml_bytes_of("" literal, sizeof(literal) - 1)

/* The bytes of a C string. */
static inline tml_bytes tml_text(const char *string) {
  size_t size = 0;
  while (string[size])
    size++;
  return tml_bytes_of(string, size);
}

static inline bool tml_bytes_equal(tml_bytes a, tml_bytes b) {
  /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): bytes with a size have data. */
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool tml_starts_with(tml_bytes bytes, tml_bytes prefix) {
  return bytes.size >= prefix.size &&
         tml_bytes_equal(tml_bytes_of(bytes.data, prefix.size), prefix);
}

typedef enum tml_status {
  TML_OK,
  TML_END,       /* The input ended between two records. Not a failure. */
  TML_TRUNCATED, /* The input ended inside something. */
  TML_INVALID,   /* The bytes, text or values break the format, or pass a limit. */
  TML_FULL,      /* The caller's buffer is too small. */
  TML_NO_MEMORY,
  TML_IO
} tml_status;

/* Why a decoder or an encoder stopped. Its strings are static, so a fault costs no formatting. */
typedef struct tml_fault {
  tml_status status;
  const char *record; /* NULL when the record was not recognised. */
  const char *field;
  const char *cause; /* A `#` in it stands for `value`. */
  uint64_t value;
} tml_fault;

/* A failure in words. A call that takes one fills it if it returns neither TML_OK nor TML_END. */
typedef struct tml_error {
  tml_status status;
  uint64_t offset;       /* In binary input: where the record starts. */
  uint64_t line, column; /* In text: counted from 1. Otherwise 0. */
  const char *record;    /* Static, or NULL. */
  const char *field;     /* Static, or NULL. */
  char message[400];
} tml_error;

#if __STDC_HOSTED__
/* Overwrites `error` and returns `status`. Set the record and the field afterwards. */
TML_COLD tml_status tml_fail(tml_error *error, tml_status status, uint64_t offset,
                             const char *format, ...) TML_PRINTF(4, 5);

/* Puts a codec's fault into words, and returns its status. */
TML_COLD tml_status tml_fail_with(tml_error *error, const tml_fault *fault, uint64_t offset);

/* Returns TML_NO_MEMORY. */
TML_COLD tml_status tml_fail_no_memory(tml_error *error);

/* Writes "FILE: offset 16: record R, field F: MESSAGE", or "FILE:LINE:COLUMN: ..." for text. */
void tml_error_describe(const tml_error *error, const char *file, char *text, size_t size);
#endif

TML_END_PUBLIC
#endif
