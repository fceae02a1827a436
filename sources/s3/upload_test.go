package s3

import (
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/gosql/gosql/internal/fs"
)

func TestS3UploadsLeaveNothing(t *testing.T) {
	server, err := url.Parse(os.Getenv("GOSQL_TEST_S3"))
	if err != nil || server.Host == "" {
		t.Skip("GOSQL_TEST_S3 names no server")
	}
	secret, _ := server.User.Password()
	ctx := fs.WithSettings(t.Context(), fs.Settings{
		"fs.s3a.endpoint": "http://" + server.Host, "fs.s3a.access.key": server.User.Username(), "fs.s3a.secret.key": secret,
	})
	system := &store{scheme: "s3"}
	for name, c := range map[string]struct {
		end              func(w *writer) error
		uploads, objects int
	}{
		"closed":         {func(w *writer) error { return w.Close() }, 0, 1},
		"folder removed": {func(w *writer) error { return system.RemoveAll(ctx, w.bucket+"/folder") }, 0, 0},
		"abandoned": {func(w *writer) error {
			w.discardUploads(ctx, time.Now().Add(time.Hour))
			return nil
		}, 0, 0},
		"running": {func(w *writer) error {
			w.discardUploads(ctx, time.Now().Add(-abandonedAfter))
			return nil
		}, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			o, err := system.locate(ctx, strings.ToLower(rand.Text())+"/folder/file", fs.CheckWrite)
			check(t, err)
			check(t, o.MakeBucket(ctx, o.bucket, minio.MakeBucketOptions{}))
			w := &writer{object: o, context: ctx}
			_, err = w.Write(make([]byte, w.partSize()+1))
			check(t, err)
			w.sending.Wait()
			check(t, c.end(w))

			listed, err := o.ListMultipartUploads(ctx, o.bucket, o.key, "", "", "", 10)
			check(t, err)
			entries, err := system.List(ctx, o.bucket+"/folder")
			check(t, fs.IgnoreMissing(err))
			if len(listed.Uploads) != c.uploads || len(entries) != c.objects {
				t.Errorf("%d uploads are left, and the objects %v", len(listed.Uploads), entries)
			}
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
