#include "toolkit/go/redact/stdlib.h"

#include <stdlib.h>

/* From `go list std` of Go 1.18 to 1.26, without the toolchain's own helpers, in byte order.
 * A package that is missing here is only treated as private. */
/* clang-format off */
static const char *const packages[] = {
    "archive/tar", "archive/zip", "bufio", "bytes", "cmp", "compress/bzip2", "compress/flate",
    "compress/gzip", "compress/lzw", "compress/zlib", "container/heap", "container/list",
    "container/ring", "context", "crypto", "crypto/aes", "crypto/cipher", "crypto/des",
    "crypto/dsa", "crypto/ecdh", "crypto/ecdsa", "crypto/ed25519",
    "crypto/ed25519/internal/edwards25519", "crypto/ed25519/internal/edwards25519/field",
    "crypto/elliptic", "crypto/elliptic/internal/fiat", "crypto/elliptic/internal/nistec",
    "crypto/fips140", "crypto/hkdf", "crypto/hmac", "crypto/hpke", "crypto/internal/alias",
    "crypto/internal/bigmod", "crypto/internal/boring", "crypto/internal/boring/bbig",
    "crypto/internal/boring/bcache", "crypto/internal/boring/sig", "crypto/internal/constanttime",
    "crypto/internal/edwards25519", "crypto/internal/edwards25519/field", "crypto/internal/entropy",
    "crypto/internal/entropy/v1.0.0", "crypto/internal/fips140", "crypto/internal/fips140/aes",
    "crypto/internal/fips140/aes/gcm", "crypto/internal/fips140/alias",
    "crypto/internal/fips140/bigmod", "crypto/internal/fips140/check",
    "crypto/internal/fips140/drbg", "crypto/internal/fips140/ecdh", "crypto/internal/fips140/ecdsa",
    "crypto/internal/fips140/ed25519", "crypto/internal/fips140/edwards25519",
    "crypto/internal/fips140/edwards25519/field", "crypto/internal/fips140/hkdf",
    "crypto/internal/fips140/hmac", "crypto/internal/fips140/mldsa",
    "crypto/internal/fips140/mlkem", "crypto/internal/fips140/nistec",
    "crypto/internal/fips140/nistec/fiat", "crypto/internal/fips140/pbkdf2",
    "crypto/internal/fips140/rsa", "crypto/internal/fips140/sha256", "crypto/internal/fips140/sha3",
    "crypto/internal/fips140/sha512", "crypto/internal/fips140/ssh",
    "crypto/internal/fips140/subtle", "crypto/internal/fips140/tls12",
    "crypto/internal/fips140/tls13", "crypto/internal/fips140cache", "crypto/internal/fips140deps",
    "crypto/internal/fips140deps/byteorder", "crypto/internal/fips140deps/cpu",
    "crypto/internal/fips140deps/godebug", "crypto/internal/fips140deps/time",
    "crypto/internal/fips140hash", "crypto/internal/fips140only", "crypto/internal/hpke",
    "crypto/internal/impl", "crypto/internal/mlkem768", "crypto/internal/nistec",
    "crypto/internal/nistec/fiat", "crypto/internal/rand", "crypto/internal/randutil",
    "crypto/internal/subtle", "crypto/internal/sysrand", "crypto/internal/sysrand/internal/seccomp",
    "crypto/md5", "crypto/mlkem", "crypto/pbkdf2", "crypto/rand", "crypto/rc4", "crypto/rsa",
    "crypto/sha1", "crypto/sha256", "crypto/sha3", "crypto/sha512", "crypto/subtle", "crypto/tls",
    "crypto/tls/internal/fips140tls", "crypto/x509", "crypto/x509/internal/macos",
    "crypto/x509/pkix", "database/sql", "database/sql/driver", "debug/buildinfo", "debug/dwarf",
    "debug/elf", "debug/gosym", "debug/macho", "debug/pe", "debug/plan9obj", "embed", "encoding",
    "encoding/ascii85", "encoding/asn1", "encoding/base32", "encoding/base64", "encoding/binary",
    "encoding/csv", "encoding/gob", "encoding/hex", "encoding/json", "encoding/json/jsontext",
    "encoding/json/v2", "encoding/pem", "encoding/xml", "errors", "expvar", "flag", "fmt", "go/ast",
    "go/build", "go/build/constraint", "go/constant", "go/doc", "go/doc/comment", "go/format",
    "go/importer", "go/parser", "go/printer", "go/scanner", "go/token", "go/types", "go/version",
    "hash", "hash/adler32", "hash/crc32", "hash/crc64", "hash/fnv", "hash/maphash", "html",
    "html/template", "image", "image/color", "image/color/palette", "image/draw", "image/gif",
    "image/internal/imageutil", "image/jpeg", "image/png", "index/suffixarray", "internal/abi",
    "internal/asan", "internal/bisect", "internal/bytealg", "internal/byteorder",
    "internal/chacha8rand", "internal/concurrent", "internal/copyright", "internal/cpu",
    "internal/execabs", "internal/filepathlite", "internal/fmtsort", "internal/goarch",
    "internal/godebug", "internal/godebugs", "internal/goexperiment", "internal/goos",
    "internal/gover", "internal/goversion", "internal/intern", "internal/itoa",
    "internal/lazyregexp", "internal/lazytemplate", "internal/msan", "internal/nettrace",
    "internal/obscuretestdata", "internal/oserror", "internal/poll", "internal/profile",
    "internal/profilerecord", "internal/race", "internal/reflectlite", "internal/routebsd",
    "internal/runtime/atomic", "internal/runtime/cgroup", "internal/runtime/exithook",
    "internal/runtime/gc", "internal/runtime/gc/scan", "internal/runtime/maps",
    "internal/runtime/math", "internal/runtime/pprof/label", "internal/runtime/strconv",
    "internal/runtime/sys", "internal/runtime/syscall", "internal/runtime/syscall/linux",
    "internal/runtime/syscall/windows", "internal/safefilepath", "internal/saferio",
    "internal/singleflight", "internal/strconv", "internal/stringslite", "internal/sync",
    "internal/synctest", "internal/syscall/execenv", "internal/syscall/unix",
    "internal/syscall/windows", "internal/syscall/windows/registry",
    "internal/syscall/windows/sysdll", "internal/sysinfo", "internal/syslist",
    "internal/unsafeheader", "internal/weak", "internal/xcoff", "io", "io/fs", "io/ioutil", "iter",
    "log", "log/internal", "log/slog", "log/slog/internal", "log/slog/internal/benchmarks",
    "log/slog/internal/buffer", "log/syslog", "maps", "math", "math/big", "math/bits", "math/cmplx",
    "math/rand", "math/rand/v2", "mime", "mime/multipart", "mime/quotedprintable", "net",
    "net/http", "net/http/cgi", "net/http/cookiejar", "net/http/fcgi", "net/http/httptest",
    "net/http/httptrace", "net/http/httputil", "net/http/internal", "net/http/internal/ascii",
    "net/http/internal/httpcommon", "net/http/pprof", "net/mail", "net/netip", "net/rpc",
    "net/rpc/jsonrpc", "net/smtp", "net/textproto", "net/url", "os", "os/exec", "os/signal",
    "os/user", "path", "path/filepath", "plugin", "reflect", "reflect/internal/example1",
    "reflect/internal/example2", "regexp", "regexp/syntax", "runtime", "runtime/cgo",
    "runtime/coverage", "runtime/debug", "runtime/internal/atomic", "runtime/internal/math",
    "runtime/internal/sys", "runtime/internal/syscall", "runtime/metrics", "runtime/pprof",
    "runtime/race", "runtime/race/internal/amd64v1", "runtime/trace", "slices", "sort", "strconv",
    "strings", "structs", "sync", "sync/atomic", "syscall", "testing", "testing/fstest",
    "testing/iotest", "testing/quick", "testing/synctest", "text/scanner", "text/tabwriter",
    "text/template", "text/template/parse", "time", "time/tzdata", "unicode", "unicode/utf16",
    "unicode/utf8", "unique", "unsafe", "vendor/golang.org/x/crypto/chacha20",
    "vendor/golang.org/x/crypto/chacha20poly1305", "vendor/golang.org/x/crypto/cryptobyte",
    "vendor/golang.org/x/crypto/cryptobyte/asn1", "vendor/golang.org/x/crypto/curve25519",
    "vendor/golang.org/x/crypto/curve25519/internal/field", "vendor/golang.org/x/crypto/hkdf",
    "vendor/golang.org/x/crypto/internal/alias", "vendor/golang.org/x/crypto/internal/poly1305",
    "vendor/golang.org/x/crypto/internal/subtle", "vendor/golang.org/x/crypto/sha3",
    "vendor/golang.org/x/net/dns/dnsmessage", "vendor/golang.org/x/net/http/httpguts",
    "vendor/golang.org/x/net/http/httpproxy", "vendor/golang.org/x/net/http2/hpack",
    "vendor/golang.org/x/net/idna", "vendor/golang.org/x/net/route", "vendor/golang.org/x/sys/cpu",
    "vendor/golang.org/x/text/secure/bidirule", "vendor/golang.org/x/text/transform",
    "vendor/golang.org/x/text/unicode/bidi", "vendor/golang.org/x/text/unicode/norm", "weak",
};
/* clang-format on */

static int compare_package(const void *wanted, const void *entry) {
  tml_bytes a = *(const tml_bytes *)wanted, b = tml_text(*(const char *const *)entry);
  int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

static bool is_package(tml_bytes path) {
  return path.size &&
         bsearch(&path, packages, TML_COUNT(packages), sizeof *packages, compare_package);
}

/* How many bytes there are up to and including the last slash. */
static size_t folder_size(tml_bytes path) {
  while (path.size && path.data[path.size - 1] != '/')
    path.size--;
  return path.size;
}

static bool has_at(tml_bytes text, size_t at, tml_bytes part) {
  return tml_starts_with(tml_bytes_of(text.data + at, text.size - at), part);
}

bool tml_go_is_stdlib_function(tml_bytes name) {
  for (size_t i = 0; i < name.size; i++)
    if (name.data[i] == '[' && !has_at(name, i, TML_TEXT("[...]")))
      return false;
  size_t dot = folder_size(name);
  while (dot < name.size && name.data[dot] != '.')
    dot++;
  return dot < name.size && is_package(tml_bytes_of(name.data, dot));
}

tml_bytes tml_go_stdlib_file(tml_bytes path) {
  tml_bytes root = TML_TEXT("/src/"), file = path;
  for (size_t i = 0; i < path.size; i++)
    if (has_at(path, i, root))
      file = tml_bytes_of(path.data + i + root.size, path.size - i - root.size);
  size_t folder = folder_size(file);
  return folder && is_package(tml_bytes_of(file.data, folder - 1)) ? file : (tml_bytes){0};
}
