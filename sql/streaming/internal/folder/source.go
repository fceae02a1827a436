package folder

import (
	"context"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// A Source is the files of a folder in the order of their times, each read once.
type Source struct {
	*reading
	// seen has the size of each file that has been read, by its name.
	seen *state.Table
	// queue has the files of the last listing that were new, and taken those of the last offset.
	queue, taken []commit.File
	takenAt      connector.Offset
	frozen       bool
}

// keptGone is how many names of files that are no longer there are remembered, in case they come back.
const keptGone = 1 << 10

// Shape returns that of the table that [Source.Remember] takes.
func (*Source) Shape() state.Shape {
	return state.Shape{Keys: []*types.Type{types.Binary}, Values: []*types.Type{types.BigInt}}
}

// Remember gives the source its memory, which the stream saves with each batch.
func (s *Source) Remember(seen *state.Table) {
	s.seen = seen
}

// Start implements [connector.Source].
func (s *Source) Start(_ context.Context, planned connector.Offset) (connector.Offset, error) {
	if planned == "" {
		return offset{horizon: noHorizon}.text(), nil
	}
	return planned, nil
}

// Freeze implements [connector.Source].
func (s *Source) Freeze(ctx context.Context) error {
	s.frozen = true
	return s.look(ctx)
}

func (s *Source) keysOf(listed []commit.File) []int32 {
	names := columnar.NewVector(types.Binary, 0)
	for _, file := range listed {
		names.AppendText(file.Name)
	}
	return s.seen.Intern([]*columnar.Vector{names}, len(listed))
}

// look lists the folder, and queues the files that are new.
func (s *Source) look(ctx context.Context) error {
	listed, err := s.list(ctx)
	if err != nil {
		return err
	}
	s.queue = nil
	var present []int32
	for i, key := range s.keysOf(listed) {
		file := listed[i]
		at := s.seen.Newest(key)
		if at == state.None {
			s.queue = append(s.queue, file)
			continue
		}
		if size := columnar.Values[int64](s.seen.Column(0))[at]; size != file.Size && !s.limits.ignoreChanges {
			return sqlerr.New(changed, "%s had %d bytes when the stream read it, and has %d now", file.Path, size, file.Size).
				WithHint("Write a file under a name that starts with a dot, and rename it when it is whole. " +
					"To go on without the change, set the option ignoreChanges.")
		}
		present = append(present, at)
	}
	if err := s.checkNotOverwritten(len(present)); err != nil {
		return err
	}
	slices.SortStableFunc(s.queue, func(a, b commit.File) int { return a.Modified.Compare(b.Modified) })
	// A folder that is away for a while, as on a lost mount, has nothing new, and so makes nothing be forgotten.
	if len(s.queue) > 0 && s.seen.Len()-len(present) > keptGone {
		return s.forgetAllBut(present)
	}
	return nil
}

// checkNotOverwritten refuses new files that have taken the place of some that were read, of which present are left.
// A table that is replaced begins anew in another folder.
func (s *Source) checkNotOverwritten(present int) error {
	if s.limits.ignoreChanges || s.seen.Len() == present {
		return nil
	}
	for _, file := range s.queue {
		if file.Overwrites() || s.source.Stored && present == 0 && file.OfFirstCommit() {
			return sqlerr.New(changed, "files that the stream has read were overwritten, so %s may repeat their rows", file.Path).
				WithHint("To read all its rows as new ones, set the option ignoreChanges. Or start afresh, with a new checkpoint and output.")
		}
	}
	return nil
}

func (s *Source) forgetAllBut(present []int32) error {
	slices.Sort(present)
	return s.seen.Each(func(rows []int32) error {
		for _, at := range rows {
			if _, found := slices.BinarySearch(present, at); !found {
				s.seen.Remove(at)
			}
		}
		return nil
	})
}

// Next implements [connector.Source]. It lists the folder only when it has taken all that the last listing had.
func (s *Source) Next(ctx context.Context, from connector.Offset) (connector.Offset, error) {
	to, err := parseOffset(from)
	if err != nil {
		return "", err
	}
	taken := s.take(to.horizon)
	if len(taken) == 0 && !s.frozen {
		if err := s.look(ctx); err != nil {
			return "", err
		}
		taken = s.take(to.horizon)
	}
	if len(taken) == 0 {
		return from, nil
	}
	to.count, to.names = to.count+int64(len(taken)), nil
	for _, file := range taken {
		to.names = append(to.names, file.Name)
	}
	if s.limits.age > 0 {
		to.horizon = max(to.horizon, taken[len(taken)-1].Modified.Add(-s.limits.age).UnixMicro()-1)
	}
	s.taken = taken
	s.takenAt = to.text()
	return s.takenAt, nil
}

// take removes the files of one batch from the queue. It takes at least one, however large.
func (s *Source) take(horizon int64) (taken []commit.File) {
	for bytes := int64(0); len(s.queue) > 0; s.queue = s.queue[1:] {
		file := s.queue[0]
		// A batch that was run again after the listing may have read it.
		if file.Modified.UnixMicro() <= horizon || s.seen.Newest(s.keysOf(s.queue[:1])[0]) != state.None {
			continue
		}
		bytes += file.Size
		if len(taken) > 0 && (int64(len(taken)) == s.limits.files || s.limits.bytes > 0 && bytes > s.limits.bytes) {
			break
		}
		taken = append(taken, file)
	}
	return taken
}

// Lacks reports whether a file of the batch that ends at an offset has been removed or emptied since it was planned.
func (s *Source) Lacks(ctx context.Context, to connector.Offset) (bool, error) {
	_, err := s.find(ctx, to)
	if sqlerr.ClassOf(err) == missing {
		return true, nil
	}
	return false, err
}

const (
	missing = "STREAMING_SOURCE_FILE_MISSING"
	changed = "STREAMING_SOURCE_FILE_CHANGED"
)

// find returns the files of a batch as they are now, since they may have been mended.
func (s *Source) find(ctx context.Context, to connector.Offset) ([]commit.File, error) {
	if to == s.takenAt {
		return s.taken, nil
	}
	end, err := parseOffset(to)
	if err != nil {
		return nil, err
	}
	listed, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	byName := make(map[string]commit.File, len(listed))
	for _, file := range listed {
		byName[file.Name] = file
	}
	found := make([]commit.File, len(end.names))
	for i, name := range end.names {
		var ok bool
		if found[i], ok = byName[name]; !ok {
			return nil, sqlerr.New(missing, "%s in %s is gone or empty, and its batch, which the sink may have in part, must be run again", name, s.source.Paths[0]).
				WithHint("Put the file back. To skip its rows, put one with no rows in its place, such as a blank line.")
		}
	}
	return found, nil
}

// Rows implements [connector.Source].
func (s *Source) Rows(ctx context.Context, _, to connector.Offset) (sources.Relation, error) {
	found, err := s.find(ctx, to)
	if err != nil {
		return nil, err
	}
	table, err := s.open(ctx, found)
	if err != nil {
		return nil, err
	}
	if schema := table.Relation.Schema(); !schema.Equal(s.source.Schema) {
		return nil, sqlerr.New("CONFLICTING_PARTITION_COLUMN_NAMES", "with %s the stream would have the columns %s, and it has %s",
			found[0].Path, types.Struct(schema...).SQL(), types.Struct(s.source.Schema...).SQL()).
			WithHint("List the columns that folders name in the schema, or set the option recursiveFileLookup.")
	}
	return pathed{table.Relation, table}, s.note(found, to)
}

// note remembers that some files have been read.
func (s *Source) note(read []commit.File, to connector.Offset) error {
	sizes := columnar.NewVector(types.BigInt, 0)
	all := make([]int32, len(read))
	for i, key := range s.keysOf(read) {
		expires := int64(state.Never)
		if s.limits.age > 0 {
			expires = read[i].Modified.UnixMicro()
		}
		s.seen.Add(key, expires)
		columnar.Append(sizes, read[i].Size)
		all[i] = int32(i)
	}
	if err := s.seen.AddValues([]*columnar.Vector{sizes}, all); err != nil {
		return err
	}
	end, err := parseOffset(to)
	if err != nil {
		return err
	}
	return s.seen.Expire(end.horizon, nil)
}

// Commit implements [connector.Source].
func (*Source) Commit(context.Context, connector.Offset) error {
	return nil
}

// Close implements [connector.Source].
func (*Source) Close() error {
	return nil
}

// pathed implements [connector.Pathed].
type pathed struct {
	sources.Relation
	table *files.Table
}

func (p pathed) Choose(paths bool) sources.Relation {
	if paths {
		return p.table.WithPaths()
	}
	return p.Relation
}
