// Command peer reads a trace with Go's own packages, as the baseline of the benchmarks.
// Only code inside GOROOT may import them, so the benchmark builds it through an overlay.
//
//	peer records TRACE   decode every record
//	peer events TRACE    also order and validate
package main

import (
	"bufio"
	"internal/trace"
	"internal/trace/raw"
	"io"
	"log"
	"os"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func drain[T any](next func() (T, error)) {
	for {
		if _, err := next(); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
	}
}

func main() {
	input := bufio.NewReaderSize(must(os.Open(os.Args[2])), 1<<20)
	if os.Args[1] == "records" {
		drain(must(raw.NewReader(input)).ReadEvent)
	} else {
		drain(must(trace.NewReader(input)).ReadEvent)
	}
}
