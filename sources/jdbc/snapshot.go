package jdbc

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// A Snapshotter is a [Conn] that can let others see the database as it does.
type Snapshotter interface {
	// ExportSnapshot returns the name of a snapshot that lasts until the connection is closed, or "" if the server has none.
	ExportSnapshot(ctx context.Context) (string, error)
	// ImportSnapshot makes later queries see that snapshot. If it fails, they see the database as it is.
	ImportSnapshot(ctx context.Context, name string) error
}

// A snapshot is the one state of a database that all partitions of a scan read, so that a row that
// moves between them meanwhile is seen once. It is plain data, which executors get a copy of.
type snapshot struct {
	name string
	// joined says which partitions have begun to read it.
	joined []atomic.Bool
}

// exportSnapshot returns nil if the database has no snapshots. An open one holds back the server's
// vacuum, so it ends as soon as each partition has joined it in this process, or else with ctx.
func (t *Table) exportSnapshot(ctx context.Context, partitions int) (*snapshot, error) {
	limited, cancel := t.limited(ctx)
	defer cancel()
	conn, err := t.connect(limited, false)
	if err != nil {
		return nil, err
	}
	s := &snapshot{joined: make([]atomic.Bool, partitions)}
	if exporter, ok := conn.(Snapshotter); ok {
		s.name, err = exporter.ExportSnapshot(limited)
	}
	if err != nil || s.name == "" {
		return nil, t.failure(limited, "UNCLASSIFIED", "read", errors.Join(err, conn.Close()))
	}
	go func() {
		s.awaitPartitions(ctx)
		_ = conn.Close() // nothing was written
	}()
	return s, nil
}

// awaitPartitions polls, because a channel could not go to an executor.
func (s *snapshot) awaitPartitions(ctx context.Context) {
	for i := range s.joined {
		for !s.joined[i].Load() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
		}
	}
}

// join makes conn read the snapshot. A partition that is read again, as after its eviction from a
// cache, may find that the snapshot has ended, and then reads the rows as they are.
func (s *snapshot) join(ctx context.Context, conn Conn, partition int) error {
	importer, ok := conn.(Snapshotter)
	if s == nil || !ok {
		return nil
	}
	if err := importer.ImportSnapshot(ctx, s.name); err != nil && !s.joined[partition].Load() {
		return err
	}
	s.joined[partition].Store(true)
	return nil
}
