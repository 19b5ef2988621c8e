/* Internal: lets a consumer know a counter by a number, and compare no names. */
#ifndef TML_MODEL_SHAPES_H
#define TML_MODEL_SHAPES_H

/* A flag of tml_consumer's `wants`. */
#define TML_WANT_SHAPES (1U << 24)

/* A flag of a counter, which only that consumer sees. Counters of one process with the same
 * `weight`, which is not 0, have the same name and the same series in the same order, all of them
 * TML_ARG_UINT and below 2^63. */
#define TML_HAS_SHAPE (1U << 22)

#endif
