package pgwire

import (
	"cmp"
	"maps"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/pgconfig"
)

// A block is the state of a transaction that BEGIN opened. Outside one, the statements of a simple
// query, or those up to a Sync, are in a transaction that is implicit.
type block struct {
	open, failed bool
	savepoints   []savepoint
	// locals has, by key, what each setting of SET LOCAL goes back to. Nil is no value.
	locals map[string]*string
}

type savepoint struct {
	name    string
	point   engine.Savepoint
	locals  map[string]*string
	portals int
}

func (b *block) status() byte {
	switch {
	case b.failed:
		return 'E'
	case b.open:
		return 'T'
	}
	return 'I'
}

// checkUsable refuses a statement, or with nil a cursor, that must wait for a rollback.
func (c *conn) checkUsable(s *statement) error {
	if c.block.failed && (s == nil || !s.recovers && !s.isEmpty()) {
		return sqlerr.New("FAILED_TRANSACTION", "current transaction is aborted, commands ignored until end of transaction block")
	}
	return nil
}

func (c *conn) checkInBlock(what string) error {
	if !c.block.open {
		return sqlerr.New(noTransaction, "%s can only be used in transaction blocks", what)
	}
	return nil
}

func (c *conn) beginImplicit() {
	if c.session.Transaction == nil {
		c.session.BeginTransaction()
	}
}

func (c *conn) endImplicit() error {
	if c.block.open {
		return nil
	}
	return c.commit()
}

// fail is what an error does to the transaction.
func (c *conn) fail() {
	c.block.failed = c.block.open
	if !c.block.open {
		c.rollback()
	}
}

func (c *conn) commit() error {
	t := c.session.Transaction
	c.closePortals(func(p *portal) bool { return !p.holds })
	err := c.holdCursors(t.Changed())
	for key, value := range c.block.locals {
		err = cmp.Or(err, c.store(key, value))
	}
	c.block = (block{})
	if err == nil && t != nil {
		err = t.Commit(c.work)
	}
	if err != nil {
		c.rollback()
		return err
	}
	for _, p := range c.portals {
		p.held = true
	}
	return nil
}

func (c *conn) rollback() {
	c.closePortals(func(p *portal) bool { return !p.held })
	c.block = (block{})
	if c.session.Transaction != nil {
		c.session.Transaction.Rollback(c.ctx)
	}
}

// modes reads what may follow BEGIN, as settings of the transaction.
func (r *reader) modes() map[string]string {
	modes := map[string]string{}
	for ; !r.atEnd(); r.accept(",") {
		switch r.expect("ISOLATION", "READ", "NOT", "DEFERRABLE") {
		case "ISOLATION":
			r.expect("LEVEL")
			if r.at("SERIALIZABLE", "REPEATABLE") {
				r.unsupported("isolation above READ COMMITTED")
			}
			r.expect("READ")
			modes[pgconfig.Isolation] = "read " + r.expect("COMMITTED", "UNCOMMITTED")
		case "READ":
			modes[pgconfig.ReadOnly] = "off"
			if r.expect("ONLY", "WRITE") == "ONLY" {
				modes[pgconfig.ReadOnly] = "on"
			}
		case "NOT": // which means nothing below SERIALIZABLE
			r.expect("DEFERRABLE")
		}
	}
	return modes
}

// setModes sets the modes of this transaction, or with the prefix default_, of later ones.
func (c *conn) setModes(prefix string, modes map[string]string) error {
	for name, value := range modes {
		if err := c.set(prefix+name, &value, false); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) begin(tag string) *statement {
	modes := r.modes()
	return acting(tag, func(c *conn) error {
		if c.block.open {
			c.warn("25001", "there is already a transaction in progress")
		}
		c.beginImplicit()
		c.block.open = true
		return c.setModes("", modes)
	})
}

// finish reads the rest of COMMIT or ROLLBACK.
func (r *reader) finish(commits bool) *statement {
	if r.accept("AND") {
		if !r.accept("NO") {
			r.unsupported("AND CHAIN")
		}
		r.expect("CHAIN")
	}
	return &statement{recovers: true, run: func(c *conn, _ []columnar.Value) (*result, error) {
		if !c.block.open {
			c.warn("25P01", "there is no transaction in progress")
		}
		if commits && !c.block.failed {
			return &result{tag: "COMMIT"}, c.commit()
		}
		c.rollback()
		return &result{tag: "ROLLBACK"}, nil
	}}
}

func (r *reader) savepoint() *statement {
	name := r.name()
	return acting("SAVEPOINT", func(c *conn) error {
		if err := c.checkInBlock("SAVEPOINT"); err != nil {
			return err
		}
		if len(c.block.savepoints) == maxSavepoints {
			return sqlerr.New(sqlerr.LimitExceeded, "a transaction can have %d savepoints", maxSavepoints).WithHint("RELEASE some.")
		}
		point, err := c.session.Transaction.Savepoint(c.work)
		if err == nil {
			c.block.savepoints = append(c.block.savepoints, savepoint{name, point, maps.Clone(c.block.locals), c.portalsMade})
		}
		return err
	})
}

// atSavepoint reads the name of a savepoint, for a statement that acts on the position of the latest with it.
func (r *reader) atSavepoint(tag string, act func(c *conn, at int)) *statement {
	r.accept("SAVEPOINT")
	name := r.name()
	return acting(tag, func(c *conn) error {
		for at := len(c.block.savepoints) - 1; at >= 0; at-- {
			if c.block.savepoints[at].name == name {
				act(c, at)
				return nil
			}
		}
		return cmp.Or[error](c.checkInBlock("a savepoint"), sqlerr.New("SAVEPOINT_NOT_FOUND", "savepoint %q does not exist", name))
	})
}

func (r *reader) release() *statement {
	return r.atSavepoint("RELEASE", func(c *conn, at int) { c.block.savepoints = c.block.savepoints[:at] })
}

func (r *reader) rollbackTo() *statement {
	s := r.atSavepoint("ROLLBACK", func(c *conn, at int) {
		saved := c.block.savepoints[at]
		c.closePortals(func(p *portal) bool { return p.serial > saved.portals })
		c.session.Transaction.RollbackTo(saved.point)
		c.block = block{open: true, savepoints: c.block.savepoints[:at+1], locals: maps.Clone(saved.locals)}
	})
	s.recovers = true
	return s
}
