package s3

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/minio/minio-go/v7"
)

// The sizes between which the window of a reader doubles while reads follow one another.
const (
	minWindow = 64 << 10
	maxWindow = 4 << 20
)

// A reader reads one version of an object. A read that jumps, as for a Parquet footer or column,
// fetches just its range. Small reads in sequence, as for text, share growing requests.
type reader struct {
	object
	context context.Context
	size    int64
	tag     string

	mu sync.Mutex
	// window has the bytes from start, and next is where the last read ended.
	window      []byte
	start, next int64
}

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	n := int(max(0, min(int64(len(p)), r.size-offset)))
	served, err := r.fromWindow(p[:n], offset)
	if err == nil && served < n {
		err = r.fetch(p[served:n], offset+int64(served))
	}
	switch {
	case err != nil:
		return 0, err
	case n < len(p):
		return n, io.EOF
	}
	return n, nil
}

// fromWindow fills the start of p, or all of it, and returns how much.
func (r *reader) fromWindow(p []byte, offset int64) (served int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	follows := offset == r.next && offset > 0
	r.next = offset + int64(len(p))
	if at := offset - r.start; at >= 0 && at < int64(len(r.window)) {
		served = copy(p, r.window[at:])
	}
	rest := len(p) - served
	if rest == 0 || !follows || rest >= maxWindow/4 {
		return served, nil
	}
	r.start = offset + int64(served)
	size := int(min(int64(min(max(minWindow, 2*len(r.window), 2*rest), maxWindow)), r.size-r.start))
	r.window = slices.Grow(r.window[:0], size)[:size]
	if err := r.fetch(r.window, r.start); err != nil {
		r.window = nil
		return 0, err
	}
	return served + copy(p[served:], r.window), nil
}

// fetch fills p. The client repeats a request that fails, but not one whose body breaks off.
func (r *reader) fetch(p []byte, offset int64) (err error) {
	const attempts = 3
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, offset+int64(len(p))-1); err != nil {
		return err
	}
	options.Set("If-Match", `"`+r.tag+`"`)
	for range attempts {
		body, info, _, getErr := r.GetObject(r.context, r.bucket, r.key, options)
		if minio.ToErrorResponse(getErr).StatusCode == http.StatusPreconditionFailed {
			return fmt.Errorf("%s changed while it was being read", r.url)
		}
		if getErr != nil {
			return r.failure(getErr)
		}
		if info.Size == int64(len(p)) {
			_, err = io.ReadFull(body, p)
		} else {
			err = fmt.Errorf("the service sent %d bytes for a range of %d", info.Size, len(p))
		}
		_ = body.Close() // nothing was written
		if err == nil {
			return nil
		}
	}
	// The cause is not wrapped, so that an io.EOF cannot pass for the end of the file.
	return fmt.Errorf("%s: %s", r.url, err.Error())
}

func (r *reader) Close() error {
	return nil
}
