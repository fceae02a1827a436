package fs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

// Denied is the class of the error for what [Limits] forbid.
const Denied = "INSUFFICIENT_PERMISSIONS"

// Limits confine the work of a context to some folders. [Local] checks them in every call, so they
// hold however a path was come by: a name, a pattern, a listing, an option or a link.
type Limits struct {
	readable, writable, hidden []string
	remote                     bool
}

// NewLimits returns limits under which only the given folders or URLs can be read, less the names
// in them that start with a dot, and only the writable ones changed. remote allows other hosts.
func NewLimits(readable, writable []string, remote bool) (*Limits, error) {
	l := &Limits{remote: remote}
	for i, folder := range slices.Concat(readable, writable) {
		absolute, err := Absolute(folder)
		if err != nil {
			return nil, err
		}
		names := []string{absolute}
		if scheme, _ := split(absolute); scheme == "" {
			target, err := realPath(absolute)
			if err != nil {
				return nil, err
			}
			names = append(names, target)
		}
		l.readable = append(l.readable, names...)
		if i >= len(readable) {
			l.writable = append(l.writable, names...)
		}
	}
	return l, nil
}

// Hide makes some files unreadable, before the limits are used. It skips empty names.
func (l *Limits) Hide(files []string) error {
	named, err := NewLimits(slices.DeleteFunc(slices.Clone(files), func(name string) bool { return name == "" }), nil, false)
	if err == nil {
		l.hidden = named.readable
	}
	return err
}

type limitsKey struct{}

// WithLimits returns a context whose work is within limits.
func WithLimits(ctx context.Context, limits *Limits) context.Context {
	if ctx.Value(limitsKey{}) == limits {
		return ctx
	}
	return context.WithValue(ctx, limitsKey{}, limits)
}

// CheckRead returns an error if the limits of ctx, if it has any, forbid reading a path or URL.
func CheckRead(ctx context.Context, location string) error {
	l, _ := ctx.Value(limitsKey{}).(*Limits)
	if l == nil {
		return nil
	}
	if scheme, _ := split(location); scheme != "" && l.remote || l.within(location, l.readable, false) {
		return nil
	}
	return sqlerr.New(Denied, "%s is hidden, or outside the folder that is served", location).
		WithHint("The server's operator chooses what can be read, with --root and --allow-remote.")
}

// CheckWrite is like [CheckRead] for a change.
func CheckWrite(ctx context.Context, location string) error {
	if l, _ := ctx.Value(limitsKey{}).(*Limits); l == nil || l.within(location, l.writable, true) {
		return nil
	}
	return sqlerr.New(Denied, "clients cannot write to %s", location).
		WithHint("Write to a table that has no LOCATION, or ask the server's operator for --allow-write.")
}

// CheckRemote is like [CheckRead] for a connection to another host.
func CheckRemote(ctx context.Context) error {
	if l, _ := ctx.Value(limitsKey{}).(*Limits); l == nil || l.remote {
		return nil
	}
	return sqlerr.New(Denied, "clients cannot make the server connect to another host").
		WithHint("The server's operator can allow it with --allow-remote.")
}

// within reports whether both a location and what it links to are in one of the folders. It looks
// at the disk only for a name that is itself inside.
func (l *Limits) within(location string, folders []string, dotted bool) bool {
	inside := func(name string) bool {
		return !slices.ContainsFunc(l.hidden, func(hidden string) bool { return Fold(hidden) == Fold(name) }) && slices.ContainsFunc(folders, func(folder string) bool {
			rest, ok := strings.CutPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/")
			return ok && !strings.Contains("/"+rest, "/../") && (dotted || !strings.Contains("/"+rest, "/."))
		})
	}
	name, err := Absolute(location)
	if err != nil || !inside(name) || name == StandardInput {
		return false
	}
	if scheme, _ := split(name); scheme != "" {
		return true
	}
	target, err := realPath(name)
	return err == nil && inside(target)
}

// realPath follows the links in as much of an absolute path as exists. It fails for a link that leads nowhere.
func realPath(name string) (string, error) {
	if surelyHasNoLinks(name) {
		return name, nil
	}
	for missing := ""; ; {
		target, err := filepath.EvalSymlinks(name)
		if err == nil {
			return Slashed(filepath.Join(target, missing)), nil
		}
		info, unseen := os.Lstat(name)
		if unseen == nil && (info.Mode()&os.ModeSymlink != 0 || !errors.Is(err, ErrNotExist)) || name == filepath.Dir(name) {
			return "", err
		}
		name, missing = filepath.Dir(name), filepath.Join(filepath.Base(name), missing)
	}
}

// LimitsOf returns the limits of ctx, or nil if it has none.
func LimitsOf(ctx context.Context) *Limits {
	limits, _ := ctx.Value(limitsKey{}).(*Limits)
	return limits
}
