package commit

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// maxPatterns bounds the patterns that the braces of one glob stand for.
const maxPatterns = 10000

// Find returns the data files of a file, a folder or a glob. Their names are relative to the
// folder, or to the part of the glob before its first wildcard.
func Find(ctx context.Context, location string) ([]File, error) {
	system, name, err := fs.Resolve(location)
	if err != nil {
		return nil, err
	}
	system = fs.ForReading(system, name)
	entry, err := system.Stat(ctx, name)
	switch {
	case err == nil && entry.Folder:
		return Folder{System: system, Path: name}.List(ctx, IsData)
	case err == nil:
		return []File{fileAt(system, name, entry)}, nil
	case isGlob(name):
		return glob(ctx, system, name)
	case errors.Is(err, fs.ErrNotExist):
		return nil, notFound(ctx, system, name)
	}
	return nil, err
}

func notFound(ctx context.Context, system fs.FileSystem, name string) error {
	neighbours, _ := system.List(ctx, path.Dir(name)) // only for the hint
	names := make([]string, len(neighbours))
	for i, entry := range neighbours {
		names[i] = entry.Name
	}
	return sqlerr.New("PATH_NOT_FOUND", "path %s does not exist", name).WithHint(sqlerr.DidYouMean(path.Base(name), names))
}

func isGlob(name string) bool {
	return strings.ContainsAny(name, "*?[{")
}

// glob lists the files that match a pattern, and those in the folders that match it.
func glob(ctx context.Context, system fs.FileSystem, pattern string) ([]File, error) {
	cut := strings.LastIndexByte(pattern[:strings.IndexAny(pattern, "*?[{")], '/') + 1
	patterns, err := compileGlob(pattern[cut:])
	if err != nil {
		return nil, err
	}
	files, err := Folder{System: system, Path: path.Clean(pattern[:cut])}.List(ctx, patterns.admits)
	if err == nil && len(files) == 0 {
		return nil, sqlerr.New("PATH_NOT_FOUND", "no file matches %s", pattern)
	}
	return files, err
}

// A globSet has the segments of each pattern that a glob stands for. The segment ** matches any folders.
type globSet [][]string

// GlobFilter returns the filter that admits the data files that match pattern.
func GlobFilter(pattern string) (Filter, error) {
	patterns, err := compileGlob(pattern)
	return patterns.admits, err
}

func compileGlob(pattern string) (globSet, error) {
	var set globSet
	for queue := []string{strings.ReplaceAll(pattern, "[!", "[^")}; len(queue) > 0; queue = queue[1:] {
		if len(queue)+len(set) > maxPatterns {
			return nil, sqlerr.New(sqlerr.LimitExceeded, "the braces of %s make more than %d patterns", pattern, maxPatterns)
		}
		inner, after, closed := strings.Cut(queue[0], "}")
		if open := strings.LastIndexByte(inner, '{'); closed && open >= 0 {
			for choice := range strings.SplitSeq(inner[open+1:], ",") {
				queue = append(queue, inner[:open]+choice+after)
			}
			continue
		}
		if _, err := path.Match(queue[0], ""); err != nil {
			return nil, sqlerr.New("PATH_NOT_FOUND", "%s is neither a file nor a well-formed pattern", pattern)
		}
		set = append(set, strings.Split(queue[0], "/"))
	}
	return set, nil
}

// admits is a [Filter].
func (g globSet) admits(name string, folder bool) bool {
	segments := strings.Split(name, "/")
	return IsData(name, folder) && slices.ContainsFunc(g, func(pattern []string) bool {
		return matchSegments(pattern, segments, folder)
	})
}

// matchSegments reports whether pattern matches the name or a folder above it, or for a folder, may match below it.
func matchSegments(pattern, name []string, folder bool) bool {
	// reached[i] tells that the segments so far match pattern[:i].
	reached := make([]bool, len(pattern)+1)
	reached[0] = true
	for _, segment := range name {
		next := make([]bool, len(reached))
		for i, part := range pattern {
			if !reached[i] {
				continue
			}
			if part == "**" {
				reached[i+1], next[i] = true, true
			} else if matched, _ := path.Match(part, segment); matched { // compileGlob checked the syntax
				next[i+1] = true
			}
		}
		if reached[len(pattern)] || next[len(pattern)] {
			return true
		}
		reached = next
	}
	return folder && slices.Contains(reached, true)
}
