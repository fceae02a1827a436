// Command release builds the archives of a release, and a file of their checksums. From the top of the checkout:
//
//	go run ./tools/release [-out FOLDER] [-targets OS/ARCH,...] VERSION
//
// The same source, version and Go toolchain give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	command    = "./cmd/gosql"
	allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
)

func main() {
	out := flag.String("out", "dist", "the `folder` of the archives")
	targets := flag.String("targets", allTargets, "the `systems` to build for")
	flag.Parse()
	if flag.NArg() != 1 || !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[\w.]+)?$`).MatchString(flag.Arg(0)) {
		fmt.Fprintln(os.Stderr, "release: give one version after any options, such as v1.2.3 or v1.2.3-rc.1")
		os.Exit(2)
	}
	if err := release(flag.Arg(0), strings.Split(*targets, ","), *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version string, targets []string, out string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, name := range targets {
		system, architecture, _ := strings.Cut(name, "/")
		if !slices.Contains(strings.Split(allTargets, ","), name) {
			return fmt.Errorf("%q is not one of %s", name, allTargets)
		}
		file, data, err := target{system, architecture}.archive(version)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, file), data, 0o666)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), file)
		fmt.Println(filepath.Join(out, file))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o666)
}

// A target is a system to build for.
type target struct {
	system, architecture string
}

// archive returns the name and the content of the target's archive.
func (t target) archive(version string) (name string, data []byte, err error) {
	program, pack, extension := "gosql", packTar, ".tar.gz"
	if t.system == "windows" {
		program, pack, extension = "gosql.exe", packZip, ".zip"
	}
	binary, buildErr := t.build(version)
	notices, noticesErr := t.notices()
	license, licenseErr := os.ReadFile("LICENSE")
	readme, readmeErr := os.ReadFile("README.md")
	if err := errors.Join(buildErr, noticesErr, licenseErr, readmeErr); err != nil {
		return "", nil, err
	}
	folder := fmt.Sprintf("gosql_%s_%s_%s", version, t.system, t.architecture)
	data, err = pack([]member{
		{folder + "/" + program, 0o755, binary},
		{folder + "/LICENSE", 0o644, license},
		{folder + "/NOTICES", 0o644, notices},
		{folder + "/README.md", 0o644, readme},
	})
	return folder + extension, data, err
}

// runGo runs the go command for the oldest processors of the target, and returns its output.
func (t target) runGo(args ...string) (string, error) {
	tool := exec.Command("go", args...)
	tool.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.architecture, "GOAMD64=v1", "GOARM64=v8.0")
	tool.Stderr = os.Stderr
	output, err := tool.Output()
	return strings.TrimSpace(string(output)), err
}

func (t target) build(version string) (binary []byte, err error) {
	folder, err := os.MkdirTemp("", "gosql-release-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "gosql")
	if _, err := t.runGo("build", "-trimpath", "-ldflags", "-s -w -X main.releaseVersion="+version, "-o", path, command); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// notices returns the licences of Go and of the modules in the binary, which ask to be handed on with it.
func (t target) notices() ([]byte, error) {
	root, rootErr := t.runGo("env", "GOROOT")
	listed, err := t.runGo("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{end}}", command)
	if err := errors.Join(rootErr, err); err != nil {
		return nil, err
	}
	folders := map[string]string{"Go": root}
	for line := range strings.Lines(listed) {
		if module, folder, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			folders[module] = folder
		}
	}
	isNotice := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
	var text []byte
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		entries, err := os.ReadDir(folders[module])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !isNotice.MatchString(entry.Name()) {
				continue
			}
			notice, err := os.ReadFile(filepath.Join(folders[module], entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", module, entry.Name(), notice)
		}
	}
	return text, nil
}
