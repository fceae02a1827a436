// Package hdfs lets gosql read and write hdfs:// paths. Import it for that effect.
package hdfs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	client "github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

func init() {
	fs.Register("hdfs", resolve)
	codec.Substitute(func(_ context.Context, c *cluster) (codec.StandIn, error) { return nameNode(c.authority), nil })
}

// A nameNode stands in for a cluster in another process, which has a connection of its own.
type nameNode string

func (n nameNode) Arrive(context.Context) (any, error) {
	system, _, err := resolve("hdfs://" + string(n))
	return system, err
}

// A cluster is the [fs.FileSystem] of one name node or name service. It connects when it is first used.
type cluster struct {
	// authority is empty for the cluster that Hadoop's configuration names.
	authority string
	mu        sync.Mutex
	client    *client.Client
}

var clusters sync.Map

func resolve(location string) (fs.FileSystem, string, error) {
	_, rest, _ := strings.Cut(location, "://")
	authority, name, _ := strings.Cut(rest, "/")
	if strings.Contains(authority, "@") {
		return nil, "", sqlerr.New("INVALID_PATH", "an HDFS path is hdfs://host:port/path, with no user").WithHint("Set HADOOP_USER_NAME.")
	}
	known, _ := clusters.LoadOrStore(authority, &cluster{authority: authority})
	return known.(*cluster), path.Clean("/" + name), nil
}

// connect returns the client, if permit agrees to the use of a path.
func (c *cluster) connect(ctx context.Context, name string, permit func(context.Context, string) error) (*client.Client, error) {
	if err := cmp.Or(ctx.Err(), permit(ctx, "hdfs://"+c.authority+name)); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client != nil {
		return c.client, nil
	}
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, fmt.Errorf("cannot read Hadoop's configuration: %w", err)
	}
	options, err := clientOptions(conf, c.authority)
	if err != nil {
		return nil, err
	}
	if c.client, err = client.NewClient(options); err != nil {
		return nil, fmt.Errorf("cannot connect to hdfs://%s: %w", c.authority, err)
	}
	return c.client, nil
}

func clientOptions(conf hadoopconf.HadoopConf, authority string) (client.ClientOptions, error) {
	options := client.ClientOptionsFromConf(conf)
	if options.KerberosClient != nil {
		return options, sqlerr.New(sqlerr.Unsupported, "HDFS with Kerberos is not supported")
	}
	options.Addresses = nameNodes(conf, authority)
	if options.Addresses == nil {
		return options, sqlerr.New("INVALID_PATH", "the path names no name node, and fs.defaultFS in HADOOP_CONF_DIR names none either")
	}
	dialer := &net.Dialer{Timeout: 30 * time.Second}
	options.NamenodeDialFunc = dialer.DialContext
	options.DatanodeDialFunc = dialer.DialContext
	options.User = os.Getenv("HADOOP_USER_NAME")
	if options.User != "" {
		return options, nil
	}
	current, err := user.Current()
	if err == nil {
		options.User = current.Username
	}
	return options, err
}

// nameNodes returns the addresses of a name service, or else the authority as one.
func nameNodes(conf hadoopconf.HadoopConf, authority string) (addresses []string) {
	if configured, ok := strings.CutPrefix(conf["fs.defaultFS"], "hdfs://"); ok && authority == "" {
		authority = strings.TrimSuffix(configured, "/")
	}
	for node := range strings.SplitSeq(conf["dfs.ha.namenodes."+authority], ",") {
		if address := conf["dfs.namenode.rpc-address."+authority+"."+strings.TrimSpace(node)]; address != "" {
			addresses = append(addresses, address)
		}
	}
	if addresses != nil || authority == "" {
		return addresses
	}
	if _, _, err := net.SplitHostPort(authority); err != nil {
		authority += ":8020"
	}
	return []string{authority}
}

func (c *cluster) Stat(ctx context.Context, name string) (fs.Entry, error) {
	h, err := c.connect(ctx, name, fs.CheckRead)
	if err != nil {
		return fs.Entry{}, err
	}
	info, err := h.Stat(name)
	if err != nil {
		return fs.Entry{}, err
	}
	return fs.EntryOf(info), nil
}

func (c *cluster) List(ctx context.Context, folder string) ([]fs.Entry, error) {
	h, err := c.connect(ctx, folder, fs.CheckRead)
	if err != nil {
		return nil, err
	}
	infos, err := h.ReadDir(folder)
	entries := make([]fs.Entry, len(infos))
	for i, info := range infos {
		entries[i] = fs.EntryOf(info)
	}
	slices.SortFunc(entries, func(a, b fs.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

func (c *cluster) Open(ctx context.Context, name string) (fs.Reader, fs.Entry, error) {
	h, err := c.connect(ctx, name, fs.CheckRead)
	if err != nil {
		return nil, fs.Entry{}, err
	}
	file, err := h.Open(name)
	if err != nil {
		return nil, fs.Entry{}, err
	}
	return &reader{file: file}, fs.EntryOf(file.Stat()), nil
}

// A reader takes turns, because the client's ReadAt moves the file's one position.
type reader struct {
	mu   sync.Mutex
	file *client.FileReader
}

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	size := r.file.Stat().Size()
	if offset >= size {
		return 0, io.EOF
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	n, err := r.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) && offset+int64(n) < size {
		err = fmt.Errorf("%s: a data node stopped at byte %d of %d", r.file.Name(), offset+int64(n), size)
	}
	return n, err
}

func (r *reader) Close() error {
	return r.file.Close()
}

func (c *cluster) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	h, err := c.connect(ctx, name, fs.CheckWrite)
	if err == nil {
		err = h.MkdirAll(path.Dir(name), 0o755)
	}
	if err != nil {
		return nil, err
	}
	// The client cannot replace a file as it makes one, and the name must not be free in between.
	hidden := hiddenBeside(name)
	file, err := h.Create(hidden)
	if err != nil {
		return nil, err
	}
	return writer{file, func() error { return h.Rename(hidden, name) }}, nil
}

func hiddenBeside(name string) string {
	return path.Join(path.Dir(name), "."+rand.Text()+".tmp")
}

type writer struct {
	*client.FileWriter
	publish func() error
}

// Close waits for the name node to learn of the last block.
func (w writer) Close() error {
	err := w.FileWriter.Close()
	for pause := 10 * time.Millisecond; client.IsErrReplicating(err) && pause < 30*time.Second; pause *= 2 {
		time.Sleep(pause)
		err = w.FileWriter.Close()
	}
	if err != nil {
		return err
	}
	return w.publish()
}

// claimOf returns the folder whose maker has the right to a name.
func claimOf(name string) string {
	return path.Join(path.Dir(name), "."+path.Base(name)+".claim")
}

// CreateIfAbsent cannot rename the file into place alone, since the client's rename replaces one.
// It does not replace a folder that holds something, so writers race to rename a folder with their
// data to the name's claim, and then any of them moves the winner's data out.
func (c *cluster) CreateIfAbsent(ctx context.Context, name string, data []byte) error {
	h, err := c.connect(ctx, name, fs.CheckWrite)
	if err != nil {
		return err
	}
	if _, err := h.Stat(name); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, fs.ErrExist)
	}
	offer := hiddenBeside(name)
	claim := claimOf(name)
	owner := rand.Text()
	defer func() { _ = h.RemoveAll(offer) }() // a leftover is hidden and harmless
	file, err := c.Create(ctx, offer+"/data")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close(), h.Mkdir(offer+"/"+owner, 0o755)); err != nil {
		return err
	}
	renameErr := h.Rename(offer, claim)
	if _, err := h.Stat(claim); err != nil {
		return cmp.Or(renameErr, err)
	}
	if err := fs.IgnoreMissing(h.Rename(claim+"/data", name)); err != nil {
		return err
	}
	if _, err = h.Stat(claim + "/" + owner); errors.Is(err, fs.ErrNotExist) {
		return fs.ErrExist
	}
	return err
}

func (c *cluster) Rename(ctx context.Context, from, to string) error {
	h, err := c.connect(ctx, from, fs.CheckWrite)
	if err == nil {
		_, err = c.connect(ctx, to, fs.CheckWrite)
	}
	if err == nil {
		_, err = h.Stat(from)
	}
	if err == nil {
		err = h.MkdirAll(path.Dir(to), 0o755)
	}
	if err != nil {
		return err
	}
	return h.Rename(from, to)
}

func (c *cluster) Remove(ctx context.Context, name string) error {
	h, err := c.connect(ctx, name, fs.CheckWrite)
	if err == nil {
		err = h.Remove(name)
	}
	if err != nil {
		return err
	}
	return h.RemoveAll(claimOf(name))
}

func (c *cluster) RemoveAll(ctx context.Context, folder string) error {
	h, err := c.connect(ctx, folder, fs.CheckWrite)
	if err != nil {
		return err
	}
	return h.RemoveAll(folder)
}

func (*cluster) SyncFolder(context.Context, string) error {
	return nil // the name node logs each change before it answers
}
