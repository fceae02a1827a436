package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"sync"

	"github.com/minio/minio-go/v7"
)

// A writer puts a small object in one request, and a large one in parts, each sent while the next is filled.
type writer struct {
	object
	context context.Context
	filling []byte
	sent    int
	closed  bool

	// The rest belongs to the part on its way until sending ends.
	sending sync.WaitGroup
	spare   []byte
	upload  upload
	parts   []minio.CompletePart
	err     error
}

// checksum lets the service refuse bytes that were damaged on the way.
func checksum(data []byte) string {
	sum := md5.Sum(data)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// partSize doubles every thousand parts, so that the 10,000 of an upload reach the largest object.
func (w *writer) partSize() int {
	return 8 << 20 << min(w.sent/1000, 7)
}

func (w *writer) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), w.partSize()-len(w.filling))
		w.filling = append(w.filling, rest[:n]...)
		rest = rest[n:]
		if len(w.filling) < w.partSize() {
			break
		}
		if err := w.send(); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// Buffered implements [fs.Buffering].
func (w *writer) Buffered() int64 {
	return int64(cap(w.filling) + cap(w.spare))
}

func (w *writer) send() error {
	w.sending.Wait()
	if w.err == nil && w.upload.id == "" {
		w.upload, w.err = w.startUpload(w.context)
	}
	if w.err != nil {
		return w.failure(w.err)
	}
	w.filling, w.spare = w.spare[:0], w.filling
	w.sent++
	w.sending.Go(func() {
		options := minio.PutObjectPartOptions{Md5Base64: checksum(w.spare), DisableContentSha256: true}
		part, err := w.PutObjectPart(w.context, w.bucket, w.key, w.upload.id, len(w.parts)+1, bytes.NewReader(w.spare), int64(len(w.spare)), options)
		w.parts = append(w.parts, minio.CompletePart{PartNumber: part.PartNumber, ETag: part.ETag})
		w.err = err
	})
	return nil
}

func (w *writer) Close() error {
	if !w.closed {
		w.closed = true
		w.finish()
	}
	return w.failure(w.err)
}

func (w *writer) finish() {
	w.sending.Wait()
	if w.err == nil && w.upload.id == "" {
		w.err = w.put(w.context, w.filling, minio.PutObjectOptions{DisableContentSha256: true})
		return
	}
	if len(w.filling) == 0 || w.send() == nil {
		w.sending.Wait()
		if w.err == nil {
			_, w.err = w.CompleteMultipartUpload(w.context, w.bucket, w.key, w.upload.id, w.parts, minio.PutObjectOptions{})
		}
	}
	// No reader sees the parts or the note, and a later writer removes what is left of them.
	ctx := context.WithoutCancel(w.context)
	if w.upload.id != "" && (w.err == nil || w.abort(ctx, w.upload.id) == nil) {
		_ = w.upload.note.remove(ctx)
	}
}
