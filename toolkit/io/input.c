/* zlib reads plain and gzip files alike. If what it gives is zstd, a second source sits on top. */
#include "toolkit/io/input.h"

#include "toolkit/base/spool.h"
#include "toolkit/io/made_input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* A stream asks for a window, which is then allocated. This is also the limit of the zstd program.
 */
enum { MAX_WINDOW_LOG = 27 };

struct tml_input {
  tml_source source;
  int descriptor; /* Owned by `file`. */
  gzFile file;
  uint64_t origin,
      stored_size; /* Of a regular file: where reading began, and the bytes from there. */
  bool is_regular;

  ZSTD_DCtx *zstd;
  tml_source compressed;
  bool in_frame;

  bool seekable;
  FILE *copy;     /* What is read from when the input itself cannot seek. */
  tml_error stop; /* How the input ended. */
  uint64_t size, position;
  tml_error fault; /* Of what a made input was made from. */

  tml_progress_hook *progress;
  void *context;
};

static tml_status fail_to(tml_error *error, const char *verb) {
  return tml_fail(error, TML_IO, 0, "cannot %s: %s", verb, strerror(errno));
}

static tml_status read_zlib(void *context, uint8_t *buffer, size_t *size, tml_error *error) {
  tml_input *input = context;
  int got = gzread(input->file, buffer, *size > INT_MAX ? INT_MAX : (unsigned)*size), code = Z_OK;
  int cause = errno;
  *size = got > 0 ? (size_t)got : 0;
  if (input->progress && input->is_regular)
    input->progress(input->context, (uint64_t)gzoffset(input->file) - input->origin,
                    input->stored_size);
  else if (input->progress)
    input->progress(input->context, (uint64_t)gztell(input->file), 0);
  if (got > 0)
    return TML_OK;
  gzerror(input->file, &code);
  switch (code) {
  case Z_OK:
    return TML_END;
  case Z_BUF_ERROR:
    return tml_fail(error, TML_TRUNCATED, 0, "the gzip stream is truncated");
  case Z_MEM_ERROR:
    return tml_fail_no_memory(error);
  case Z_ERRNO:
    errno = cause;
    return fail_to(error, "read");
  default:
    return tml_fail(error, TML_INVALID, 0, "the gzip stream is damaged");
  }
}

static tml_status read_zstd(void *context, uint8_t *buffer, size_t *size, tml_error *error) {
  tml_input *input = context;
  ZSTD_outBuffer to = {buffer, *size, 0};
  *size = 0;
  tml_status status = tml_source_need(&input->compressed, 1, error);
  if (status != TML_OK && (status != TML_END || !input->in_frame))
    return status;

  tml_bytes window = tml_source_window(&input->compressed);
  ZSTD_inBuffer from = {window.data, window.size, 0};
  size_t result = ZSTD_decompressStream(input->zstd, &to, &from);
  if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
    return tml_fail(error, TML_INVALID, 0,
                    "the zstd stream's window passes the limit of %d MiB; pipe it through `zstd "
                    "-dc --long=31`",
                    1 << (MAX_WINDOW_LOG - 20));
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
    return tml_fail_no_memory(error);
  if (ZSTD_isError(result))
    return tml_fail(error, TML_INVALID, 0, "the zstd stream is damaged: %s",
                    ZSTD_getErrorName(result));
  input->compressed.at += from.pos;
  input->in_frame = result != 0;
  *size = to.pos;
  if (status == TML_END && to.pos == 0 && input->in_frame)
    return tml_fail(error, TML_TRUNCATED, 0, "the zstd stream is truncated");
  if (input->source.end_offset >
      TML_EXPANSION_ALLOWANCE + TML_MAX_EXPANSION * input->compressed.end_offset)
    return tml_fail(error, TML_INVALID, 0,
                    "the zstd stream expands past the limit of %d times its size",
                    TML_MAX_EXPANSION);
  return TML_OK;
}

static tml_status open_descriptor(tml_input *input, const char *path, tml_error *error) {
  input->descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (input->descriptor < 0)
    return fail_to(error, "open");
  struct stat facts;
  off_t origin = lseek(input->descriptor, 0, SEEK_CUR);
  if (fstat(input->descriptor, &facts) == 0 && S_ISREG(facts.st_mode) && origin >= 0 &&
      origin < facts.st_size) {
    input->is_regular = true;
    input->origin = (uint64_t)origin;
    input->stored_size = (uint64_t)(facts.st_size - origin);
  }
  input->file = gzdopen(input->descriptor, "rb");
  if (input->file)
    return TML_OK;
  close(input->descriptor);
  return tml_fail_no_memory(error);
}

tml_status tml_input_open(const char *path, tml_input **opened, tml_error *error) {
  tml_input *input = *opened = calloc(1, sizeof *input);
  if (!input)
    return tml_fail_no_memory(error);
  input->source = tml_source_of_hook(read_zlib, input);
  tml_status status = open_descriptor(input, path, error);
  if (status == TML_OK)
    status = tml_source_need(&input->source, 4, error);
  if (status != TML_OK)
    return status == TML_END || status == TML_TRUNCATED ? TML_OK : status;

  uint64_t magic = tml_load_le(input->source.at, 4);
  if (magic == ZSTD_MAGICNUMBER ||
      (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
    input->compressed = input->source;
    input->source = tml_source_of_hook(read_zstd, input);
    input->zstd = ZSTD_createDCtx();
    if (!input->zstd)
      return tml_fail_no_memory(error);
    ZSTD_DCtx_setParameter(input->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
  }
  return TML_OK;
}

void tml_input_close(tml_input *input) {
  if (!input)
    return;
  if (input->file)
    gzclose(input->file);
  if (input->copy)
    fclose(input->copy);
  ZSTD_freeDCtx(input->zstd);
  tml_source_free(&input->compressed);
  tml_source_free(&input->source);
  free(input);
}

tml_source *tml_input_source(tml_input *input) {
  return &input->source;
}

static tml_status read_at_position(void *context, uint8_t *buffer, size_t *size, tml_error *error) {
  tml_input *input = context;
  uint64_t left = input->position < input->size ? input->size - input->position : 0;
  ssize_t got = left == 0 ? 0
                          : pread(input->copy ? fileno(input->copy) : input->descriptor, buffer,
                                  left < *size ? (size_t)left : *size,
                                  (off_t)(input->origin + input->position));
  *size = got > 0 ? (size_t)got : 0;
  input->position += *size;
  if (got < 0)
    return fail_to(error, "read");
  if (input->progress)
    input->progress(input->context, input->position, input->size);
  if (got > 0)
    return TML_OK;
  *error = input->stop;
  return error->status;
}

static tml_status open_copy(tml_input *input, tml_error *error) {
  input->copy = tml_temporary_file();
  return input->copy ? TML_OK
                     : tml_fail(error, TML_IO, 0, "cannot make a temporary file in %s: %s",
                                tml_temporary_folder(), strerror(errno));
}

/* A cut in a compressed stream is remembered, and met again by whoever reads to the copy's end. */
static tml_status copy_to_temporary_file(tml_input *input, tml_error *error) {
  if (open_copy(input, error) != TML_OK)
    return TML_IO;
  tml_source *source = &input->source;
  tml_status status;
  while ((status = tml_source_need(source, 1, error)) == TML_OK) {
    tml_bytes window = tml_source_window(source);
    if (fwrite(window.data, 1, window.size, input->copy) != window.size || fflush(input->copy) != 0)
      return fail_to(error, "write a temporary file");
    source->at = source->end;
  }
  input->stop = source->stop;
  input->origin = 0;
  input->size = source->end_offset;
  return status == TML_END || status == TML_TRUNCATED ? TML_OK : status;
}

bool tml_input_can_seek(const tml_input *input) {
  return input->seekable || (input->is_regular && !input->zstd && gzdirect(input->file));
}

tml_status tml_input_make_seekable(tml_input *input, uint64_t *size, tml_error *error) {
  if (!input->seekable) {
    input->size = input->stored_size;
    input->stop.status = TML_END;
    if (!tml_input_can_seek(input)) {
      tml_status status = copy_to_temporary_file(input, error);
      if (status != TML_OK)
        return status;
    }
    input->seekable = true;
    tml_input_seek(input, 0);
  }
  *size = input->size;
  return TML_OK;
}

tml_status tml_input_make(tml_input_maker *make, void *context, tml_input **made,
                          tml_error *error) {
  tml_input *input = *made = calloc(1, sizeof *input);
  if (!input)
    return tml_fail_no_memory(error);
  if (open_copy(input, error) != TML_OK)
    return TML_IO;
  tml_sink out = tml_sink_of_file(input->copy);
  tml_status status = make(context, &out, &input->fault, error);
  if (status == TML_OK)
    status = tml_sink_flush(&out, error);
  if (status == TML_OK && fflush(input->copy) != 0)
    status = fail_to(error, "write a temporary file");
  input->source = tml_source_of_hook(read_at_position, input);
  input->size = out.flushed;
  input->stop.status = TML_END;
  input->seekable = true;
  tml_sink_free(&out);
  return status;
}

const tml_error *tml_input_fault(const tml_input *input) {
  return &input->fault;
}

void tml_input_seek(tml_input *input, uint64_t offset) {
  tml_source *source = &input->source;
  source->at = source->end;
  source->end_offset = input->position = offset;
  source->read = read_at_position;
  source->stop.status = TML_OK;
}

void tml_input_watch(tml_input *input, tml_progress_hook *progress, void *context) {
  input->progress = progress;
  input->context = context;
}
