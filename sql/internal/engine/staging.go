package engine

import (
	"context"
	"slices"

	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/config"
)

// stagedRows are the files of one append.
type stagedRows struct {
	write *files.Write
	parts []commit.Part
}

// heldRows are the rows of successive INSERT ... VALUES into one table. They are staged together,
// so that a client that inserts a row at a time does not make a file for each.
type heldRows struct {
	write       *files.Write
	settings    *config.Settings
	rows        *columnar.Batch
	reservation *memory.Reservation
}

// heldBytes is how many bytes of rows make a file of their own.
const heldBytes = 16 << 20

func (h *heldRows) release() {
	if h.reservation != nil {
		h.reservation.Release()
	}
	*h = heldRows{}
}

// CannotStage returns the error for a statement that a transaction could not undo.
func CannotStage() error {
	return sqlerr.New("ACTIVE_TRANSACTION", "this statement cannot run inside a transaction, which could not undo it").
		WithHint("Run it by itself, with autocommit on.")
}

// stage appends the rows of q to a folder when the transaction commits.
func (t *Transaction) stage(s *Statement, q *Query, target files.Target) error {
	if target.Mode != files.Append || q == nil {
		return CannotStage()
	}
	small := !s.WriteOptions && isConstant(q.Plan)
	if held := t.held; !small || held.rows == nil || held.write.Path != target.Path || held.settings != s.Settings || !held.write.Schema.Equal(target.Schema) {
		if err := t.flush(s.Context); err != nil {
			return err
		}
		write, err := t.begin(s.Context, target)
		if err != nil {
			return err
		}
		if !small {
			parts, err := s.writeParts(q, write)
			if err == nil {
				t.appends = append(t.appends, stagedRows{write, parts})
			}
			return err
		}
		t.held = heldRows{write, s.Settings, columnar.NewBatch(target.Schema.Types()), s.Session.Memory.Reserve("the rows of a transaction")}
	}
	err := q.Batches(s.Context, func(batch *columnar.Batch) error {
		t.held.rows.AppendBatch(batch)
		s.Written += int64(batch.Rows)
		return nil
	})
	if size := t.held.rows.Size(); err == nil && (size > heldBytes || !t.held.reservation.TryResize(size)) {
		return t.flush(s.Context)
	}
	return err
}

// isConstant reports whether the rows of a plan are as many as its text lists.
func isConstant(n plan.Node) bool {
	if project, ok := n.(*plan.Project); ok {
		return isConstant(project.Input)
	}
	_, ok := n.(*plan.Values)
	return ok
}

// begin starts a write in the one staging of its folder, so that all appends to it are one commit.
func (t *Transaction) begin(ctx context.Context, target files.Target) (*files.Write, error) {
	if first := t.writes[target.Path]; first != nil {
		return first.Join(ctx, target)
	}
	write, err := files.Begin(ctx, target)
	if err != nil {
		return nil, err
	}
	if t.writes == nil {
		t.writes = map[string]*files.Write{}
	}
	t.writes[target.Path] = write
	return write, nil
}

// flush stages the held rows. If it fails they are still held, for a rollback to drop.
func (t *Transaction) flush(ctx context.Context) error {
	if t.held.rows == nil {
		return nil
	}
	parts, err := t.held.write.Task(ctx, func(emit func(*columnar.Batch) error) error { return t.held.rows.Split(columnar.BatchSize, emit) })
	if err == nil {
		t.appends = append(t.appends, stagedRows{t.held.write, parts})
		t.held.release()
	}
	return err
}

// staged returns the files that the transaction, which may be nil, has appended to a folder.
func (t *Transaction) staged(ctx context.Context, folder string) ([]commit.File, error) {
	if t == nil || t.writes[folder] == nil {
		return nil, nil
	}
	if err := t.flush(ctx); err != nil {
		return nil, err
	}
	var parts []commit.Part
	for _, rows := range t.appends {
		if rows.write.Path == folder {
			parts = append(parts, rows.parts...)
		}
	}
	return t.writes[folder].Files(ctx, parts)
}

// surviving returns the staged parts by folder, less those of unwanted folders. It fails if others
// have dropped a table that they are for, or changed the types of its columns.
func (t *Transaction) surviving(tables map[string]*catalog.Table, unwanted []string) (map[string][]commit.Part, error) {
	parts := map[string][]commit.Part{}
	for _, rows := range t.appends {
		folder := rows.write.Path
		if slices.Contains(unwanted, folder) {
			continue
		}
		if table := tables[folder]; rows.write.Owned && (table == nil || !fits(rows.write, table)) {
			return nil, catalog.Overtaken("a table that rows were added to")
		}
		parts[folder] = append(parts[folder], rows.parts...)
	}
	return parts, nil
}

func fits(write *files.Write, table *catalog.Table) bool {
	for _, field := range write.Schema {
		if !slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Name == field.Name && c.Type.Kind == field.Type.Kind }) {
			return false
		}
	}
	return true
}
