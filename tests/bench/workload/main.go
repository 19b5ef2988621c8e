// Command workload traces a stand-in for a server, to give the benchmarks their input.
// Each request is a goroutine with a task, regions, a log line, hashing, garbage and a syscall.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"log"
	"os"
	"runtime"
	"runtime/trace"
	"strconv"
	"sync"
)

func handle(id int, store chan<- chan []byte, null *os.File) {
	ctx, task := trace.NewTask(context.Background(), "request")
	defer task.End()
	var body []byte
	trace.WithRegion(ctx, "load", func() {
		reply := make(chan []byte)
		store <- reply
		body = <-reply
	})
	trace.WithRegion(ctx, "render", func() {
		for part := range 8 {
			sum := sha256.Sum256(body[part*256:][:256])
			body[part] = sum[0]
			runtime.Gosched()
		}
	})
	trace.Log(ctx, "status", strconv.Itoa(200+id%5))
	if _, err := null.Write(body); err != nil {
		log.Fatal(err)
	}
}

func main() {
	requests := flag.Int("requests", 1000, "how many requests to serve")
	atOnce := flag.Int("at-once", 64, "how many run at a time")
	path := flag.String("o", os.DevNull, "where the trace goes")
	flag.Parse()

	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		log.Fatal(err)
	}
	out, err := os.Create(*path)
	if err != nil {
		log.Fatal(err)
	}
	if err := trace.Start(out); err != nil {
		log.Fatal(err)
	}
	defer trace.Stop()

	store := make(chan chan []byte)
	for range 4 {
		go func() {
			for reply := range store {
				reply <- make([]byte, 4096)
			}
		}()
	}
	var all sync.WaitGroup
	slots := make(chan struct{}, *atOnce)
	for id := range *requests {
		slots <- struct{}{}
		all.Go(func() {
			handle(id, store, null)
			<-slots
		})
	}
	all.Wait()
}
