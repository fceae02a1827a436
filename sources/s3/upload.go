package s3

import (
	"context"
	"crypto/rand"
	"io"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// A service keeps, and bills, the parts of an upload whose writer was killed, and not every service or key can
// list such uploads. So each has a note beside its file until it ends: a hidden object with its id and its name.
const (
	notePrefix     = ".gosql-upload-"
	abandonedAfter = 24 * time.Hour
)

// An upload is a multipart upload that has not ended.
type upload struct {
	id   string
	note object
}

func (o object) sibling(name string) object {
	o.key = path.Join(path.Dir(o.key), name)
	return o
}

// startUpload also discards the uploads that were abandoned in the same folder.
func (o object) startUpload(ctx context.Context) (u upload, err error) {
	o.discardUploads(ctx, time.Now().Add(-abandonedAfter))
	if u.id, err = o.NewMultipartUpload(ctx, o.bucket, o.key, minio.PutObjectOptions{}); err != nil {
		return u, err
	}
	u.note = o.sibling(notePrefix + rand.Text())
	return u, u.note.put(ctx, []byte(u.id+"\n"+path.Base(o.key)), minio.PutObjectOptions{DisableContentSha256: true})
}

// discardUploads discards the uploads beside o that began before a time. What fails is left for the next writer.
func (o object) discardUploads(ctx context.Context, before time.Time) {
	for info := range o.ListObjectsIter(ctx, o.bucket, minio.ListObjectsOptions{Prefix: o.sibling(notePrefix).key}) {
		if note := o.sibling(path.Base(info.Key)); info.Err == nil && info.LastModified.Before(before) && note.abortNoted(ctx) == nil {
			_ = note.remove(ctx)
		}
	}
}

// abortNoted aborts the upload that o is the note of.
func (o object) abortNoted(ctx context.Context) error {
	const longestNote = 4 << 10
	body, _, _, err := o.GetObject(ctx, o.bucket, o.key, minio.GetObjectOptions{})
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }() // nothing was written
	text, err := io.ReadAll(io.LimitReader(body, longestNote))
	if err != nil {
		return err
	}
	id, name, _ := strings.Cut(string(text), "\n")
	return o.sibling(path.Base(name)).abort(ctx, id)
}

func (o object) abort(ctx context.Context, id string) error {
	err := o.AbortMultipartUpload(ctx, o.bucket, o.key, id)
	if minio.ToErrorResponse(err).Code == minio.NoSuchUpload {
		return nil
	}
	return err
}
