/* Internal: the formats that are written from the stream of events, by name. */
#ifndef TML_EXPORT_TARGETS_H
#define TML_EXPORT_TARGETS_H

#include "toolkit/export/profile/profile.h"

#define TML_EXPORT_TARGETS "json, perfetto, fxt, folded, pprof, svg"

typedef struct tml_export_target {
  const char *name;
  tml_exporter_opener *open_timeline; /* One of these two is NULL. */
  tml_profile_opener *open_profile;
  const char *extensions[5];
} tml_export_target;

/* The one of this name or, if that is NULL, the one that the path implies. NULL if there is none.
 */
const tml_export_target *tml_find_export_target(const char *name, const char *path);

/* The options for a user who has chosen nothing more. */
tml_profile_options tml_usual_profile_options(const tml_export_target *target,
                                              tml_export_options common);

/* Close `*exporter` whatever the status is. A timeline takes only the common options. */
TML_MUST_USE tml_status tml_export_target_open(const tml_export_target *target, tml_sink *out,
                                               const tml_profile_options *options,
                                               tml_consumer **exporter, tml_error *error);

#endif
