// Package s3 lets gosql read and write s3:// and s3a:// paths. Import it for that effect.
package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

func init() {
	fs.Register("s3", resolve)
	fs.Register("s3a", resolve)
	codec.Substitute(func(_ context.Context, c *client) (codec.StandIn, error) { return c.profile, nil })
}

// A store is an [fs.FileSystem] whose paths are a bucket and a key. A folder exists while it holds a file.
type store struct {
	scheme string
	// last is the client of the last call that had settings. It serves the tasks of a query, which have none.
	last atomic.Pointer[client]
}

func resolve(location string) (fs.FileSystem, string, error) {
	scheme, name, _ := strings.Cut(location, "://")
	bucket, _, _ := strings.Cut(name, "/")
	if bucket == "" || strings.ContainsAny(bucket, ":@*?") || strings.Contains(name+"/", "/../") {
		return nil, "", sqlerr.New("INVALID_PATH", "an S3 path is s3://bucket/key, with no key of access, no port and no ..")
	}
	return &store{scheme: scheme}, path.Clean(name), nil
}

// An object is a path that a call may use.
type object struct {
	*client
	url, bucket, key string
}

// locate returns the object at a path, if permit agrees.
func (s *store) locate(ctx context.Context, name string, permit func(context.Context, string) error) (o object, err error) {
	o.url, o.client = s.scheme+"://"+name, s.last.Load()
	if o.bucket, o.key, _ = strings.Cut(name, "/"); o.bucket == "." {
		return o, fs.ErrNotExist
	}
	if err := permit(ctx, o.url); err != nil {
		return o, err
	}
	if settings, given := fs.SettingsOf(ctx); given || o.client == nil {
		if o.client, err = clientFor(settings); err == nil {
			s.last.Store(o.client)
		}
	}
	return o, err
}

// failure names the object in an error.
func (o object) failure(err error) error {
	switch response := minio.ToErrorResponse(err); {
	case err == nil:
		return nil
	case response.Code == minio.NoSuchKey:
		err = fs.ErrNotExist
	case response.StatusCode == http.StatusForbidden:
		return sqlerr.New(fs.Denied, "%s: %w", o.url, err).
			WithHint("Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the settings spark.hadoop.fs.s3a.access.key and secret.key.")
	}
	return fmt.Errorf("%s: %w", o.url, err)
}

// prefix starts the keys below the object as a folder.
func (o object) prefix() string {
	return strings.TrimPrefix(o.key+"/", "/")
}

// entryOf keeps whole seconds, since only a listing tells more.
func entryOf(info minio.ObjectInfo) fs.Entry {
	return fs.Entry{Name: path.Base(info.Key), Size: info.Size, Modified: info.LastModified.Truncate(time.Second)}
}

func (o object) head(ctx context.Context) (minio.ObjectInfo, error) {
	if o.key == "" {
		return minio.ObjectInfo{}, fs.ErrNotExist
	}
	info, err := o.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
	return info, o.failure(err)
}

// each visits the keys below the object until visit returns false.
func (o object) each(ctx context.Context, options minio.ListObjectsOptions, visit func(minio.ObjectInfo) bool) error {
	options.Prefix = o.prefix()
	for info := range o.ListObjectsIter(ctx, o.bucket, options) {
		if info.Err != nil {
			return o.failure(info.Err)
		}
		if !visit(info) {
			break
		}
	}
	return ctx.Err() // a listing ends without a word when it is cancelled
}

func (o object) holdsAny(ctx context.Context) (found bool, err error) {
	err = o.each(ctx, minio.ListObjectsOptions{Recursive: true, MaxKeys: 1}, func(minio.ObjectInfo) bool {
		found = true
		return false
	})
	return found, err
}

func (s *store) Stat(ctx context.Context, name string) (fs.Entry, error) {
	o, err := s.locate(ctx, name, fs.CheckRead)
	if err != nil {
		return fs.Entry{}, err
	}
	info, err := o.head(ctx)
	if fs.IgnoreMissing(err) != nil || info.Size > 0 {
		return entryOf(info), err
	}
	// Some tools mark a folder with an empty object of its name.
	if folder, listErr := o.holdsAny(ctx); folder || o.key == "" || listErr != nil {
		return fs.Entry{Name: path.Base(name), Folder: true}, listErr
	}
	return entryOf(info), err
}

func (s *store) List(ctx context.Context, folder string) ([]fs.Entry, error) {
	o, err := s.locate(ctx, folder, fs.CheckRead)
	if err != nil {
		return nil, err
	}
	var entries []fs.Entry
	var unnamed error
	exists, folders := o.key == "", map[string]bool{}
	err = o.each(ctx, minio.ListObjectsOptions{}, func(info minio.ObjectInfo) bool {
		exists = true
		switch name, isFolder := strings.CutSuffix(strings.TrimPrefix(info.Key, o.prefix()), "/"); {
		case info.Key == o.prefix():
		case name == "" || name == "." || name == "..":
			unnamed = fmt.Errorf("%s holds the key %q, which no path can name", o.url, info.Key)
		case isFolder:
			entries = append(entries, fs.Entry{Name: name, Folder: true})
			folders[name] = true
		default:
			entries = append(entries, entryOf(info))
		}
		return unnamed == nil
	})
	if err == nil && !exists {
		err = fmt.Errorf("%s: %w", o.url, fs.ErrNotExist)
	}
	entries = slices.DeleteFunc(entries, func(e fs.Entry) bool { return !e.Folder && e.Size == 0 && folders[e.Name] })
	slices.SortFunc(entries, func(a, b fs.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, cmp.Or(err, unnamed)
}

func (s *store) Open(ctx context.Context, name string) (fs.Reader, fs.Entry, error) {
	o, err := s.locate(ctx, name, fs.CheckRead)
	if err != nil {
		return nil, fs.Entry{}, err
	}
	info, err := o.head(ctx)
	if err != nil {
		return nil, fs.Entry{}, err
	}
	return &reader{object: o, context: ctx, size: info.Size, tag: info.ETag}, entryOf(info), nil
}

func (s *store) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	o, err := s.locate(ctx, name, fs.CheckWrite)
	if err != nil {
		return nil, err
	}
	return &writer{object: o, context: ctx}, nil
}

func (o object) put(ctx context.Context, data []byte, options minio.PutObjectOptions) error {
	_, err := o.PutObject(ctx, o.bucket, o.key, bytes.NewReader(data), int64(len(data)), checksum(data), "", options)
	return err
}

func (s *store) CreateIfAbsent(ctx context.Context, name string, data []byte) error {
	o, err := s.locate(ctx, name, fs.CheckWrite)
	if err == nil && !o.conditional.Load() {
		err = o.checkConditional(ctx)
	}
	if err != nil {
		return err
	}
	return o.putIfAbsent(ctx, data)
}

func (o object) putIfAbsent(ctx context.Context, data []byte) error {
	const writerKey, attempts = "Gosql-Writer", 10
	options := minio.PutObjectOptions{UserMetadata: map[string]string{writerKey: rand.Text()}, DisableContentSha256: true}
	options.SetMatchETagExcept("*")
	for attempt := 1; ; attempt++ {
		err := o.put(ctx, data, options)
		status := minio.ToErrorResponse(err).StatusCode
		if status != http.StatusPreconditionFailed && status != http.StatusConflict {
			return o.failure(err)
		}
		// The object may be ours, from a request that was sent again after its answer was lost.
		switch info, headErr := o.head(ctx); {
		case headErr == nil && info.UserMetadata[writerKey] == options.UserMetadata[writerKey]:
			return nil
		case headErr == nil:
			return fmt.Errorf("%s: %w", o.url, fs.ErrExist)
		case fs.IgnoreMissing(headErr) != nil || attempt == attempts:
			return errors.Join(o.failure(err), fs.IgnoreMissing(headErr))
		}
	}
}

// checkConditional refuses a service that ignores If-None-Match, on which one writer could undo another's commit.
func (o object) checkConditional(ctx context.Context) error {
	o = o.sibling("." + rand.Text() + ".tmp")
	if err := o.putIfAbsent(ctx, []byte{'\n'}); err != nil {
		return err
	}
	err := o.putIfAbsent(ctx, []byte{'\n'})
	_ = o.remove(ctx) // a leftover is hidden and harmless
	if errors.Is(err, fs.ErrExist) {
		o.conditional.Store(true)
		return nil
	}
	return cmp.Or(err, error(sqlerr.New(sqlerr.Unsupported, "the service of %s ignores If-None-Match, which a safe commit needs", o.url)))
}

func (s *store) Rename(ctx context.Context, from, to string) error {
	const maxPlainCopy = 5 << 30
	source, sourceErr := s.locate(ctx, from, fs.CheckWrite)
	target, targetErr := s.locate(ctx, to, fs.CheckWrite)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	info, err := source.head(ctx)
	if err != nil {
		return err
	}
	src := minio.CopySrcOptions{Bucket: source.bucket, Object: source.key}
	dst := minio.CopyDestOptions{Bucket: target.bucket, Object: target.key}
	if info.Size <= maxPlainCopy {
		_, err = source.Client.CopyObject(ctx, dst, src)
	} else {
		_, err = source.ComposeObject(ctx, dst, src)
	}
	if err != nil {
		return source.failure(err)
	}
	return source.remove(ctx)
}

func (o object) remove(ctx context.Context) error {
	return o.failure(o.RemoveObject(ctx, o.bucket, o.key, minio.RemoveObjectOptions{}))
}

// Remove fails for a folder, which is there only if it is not empty.
func (s *store) Remove(ctx context.Context, name string) error {
	o, err := s.locate(ctx, name, fs.CheckWrite)
	if err == nil {
		_, err = o.head(ctx)
	}
	if err != nil {
		return err
	}
	return o.remove(ctx)
}

func (s *store) RemoveAll(ctx context.Context, folder string) error {
	o, err := s.locate(ctx, folder, fs.CheckWrite)
	if err != nil {
		return err
	}
	var found []minio.ObjectInfo
	err = o.each(ctx, minio.ListObjectsOptions{Recursive: true}, func(info minio.ObjectInfo) bool {
		if strings.HasPrefix(path.Base(info.Key), notePrefix) {
			note := o
			note.key = info.Key
			_ = note.abortNoted(ctx) // a key that may not abort uploads can still remove a folder
		}
		found = append(found, minio.ObjectInfo{Key: info.Key})
		return true
	})
	if err != nil || len(found) == 0 {
		return err
	}
	results, err := o.RemoveObjectsWithIter(ctx, o.bucket, slices.Values(found), minio.RemoveObjectsOptions{})
	if err != nil {
		return o.failure(err)
	}
	for result := range results {
		err = cmp.Or(err, o.failure(result.Err))
	}
	return cmp.Or(err, ctx.Err())
}

func (*store) SyncFolder(context.Context, string) error {
	return nil // an object is durable once it is put
}
