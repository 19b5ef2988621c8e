/* The algorithm is that of Aumasson and Bernstein, "SipHash: a fast short-input PRF". */
#include "toolkit/base/siphash.h"

typedef struct sip_state {
  uint64_t a, b, c, d;
} sip_state;

static inline uint64_t rotate(uint64_t value, unsigned bits) {
  return value << bits | value >> (64 - bits);
}

static inline void mix(sip_state *s, int rounds) {
  while (rounds--) {
    s->a += s->b;
    s->c += s->d;
    s->b = rotate(s->b, 13) ^ s->a;
    s->d = rotate(s->d, 16) ^ s->c;
    s->a = rotate(s->a, 32) + s->d;
    s->c += s->b;
    s->b = rotate(s->b, 17) ^ s->c;
    s->d = rotate(s->d, 21) ^ s->a;
    s->c = rotate(s->c, 32);
  }
}

static inline sip_state start(tml_siphash_key key) {
  return (sip_state){
      key.low ^ UINT64_C(0x736f6d6570736575), key.high ^ UINT64_C(0x646f72616e646f6d),
      key.low ^ UINT64_C(0x6c7967656e657261), key.high ^ UINT64_C(0x7465646279746573)};
}

static inline void absorb(sip_state *s, uint64_t word) {
  s->d ^= word;
  mix(s, 2);
  s->a ^= word;
}

/* The last word holds the bytes that fill no word, and the low byte of the size. */
static inline uint64_t finish(sip_state *s, uint64_t rest, uint64_t size) {
  absorb(s, rest | size << 56);
  s->c ^= 0xff;
  mix(s, 4);
  return s->a ^ s->b ^ s->c ^ s->d;
}

uint64_t tml_siphash(tml_siphash_key key, tml_bytes message) {
  sip_state state = start(key);
  uint64_t word = 0;
  for (size_t i = 0; i < message.size; i++) {
    word |= (uint64_t)message.data[i] << (i % 8 * 8);
    if (i % 8 == 7) {
      absorb(&state, word);
      word = 0;
    }
  }
  return finish(&state, word, message.size);
}

uint64_t tml_siphash_pair(tml_siphash_key key, uint64_t first, uint64_t second) {
  sip_state state = start(key);
  absorb(&state, first);
  absorb(&state, second);
  return finish(&state, 0, sizeof first + sizeof second);
}
