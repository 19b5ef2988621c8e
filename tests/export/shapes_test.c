/* A counter that is known by its shape is written just as one that is looked up by its names. */
#include "tests/support/support.h"
#include "toolkit/model/formats.h"
#include "toolkit/model/shapes.h"

static tml_bytes to_perfetto(const char *path, unsigned unwanted) {
  tml_input *input;
  tml_importer *importer;
  tml_consumer *exporter;
  tml_sink out = {0};
  tml_error error;
  ASSERT_OK(tml_input_open(path, &input, &error), &error);
  ASSERT_OK(tml_importer_open(input, &(tml_import_options){0}, &importer, &error), &error);
  ASSERT_OK(tml_perfetto_exporter_open(&out, &(tml_export_options){0}, &exporter, &error), &error);
  ck_assert(exporter->wants & TML_WANT_SHAPES);
  exporter->wants &= ~unwanted;
  ASSERT_OK(tml_stream_run(importer, exporter, TML_EARLIEST, TML_LATEST, &error), &error);
  tml_consumer_close(exporter);
  tml_importer_close(importer);
  tml_input_close(input);
  return keep_sink(&out);
}

LOOP_TEST(shapes_change_no_byte, 2) {
  const char *path =
      _i ? "tests/fixtures/go/go1.21.trace" : "tests/fixtures/go/go1.26-generations.trace";
  ASSERT_BYTES(to_perfetto(path, 0), to_perfetto(path, TML_WANT_SHAPES));
}
