package fs

import "golang.org/x/sys/unix"

// surelyHasNoLinks reports whether a path exists and passes through no symbolic link. It asks the kernel
// once rather than for each folder, and opens nothing for reading. An older kernel gives no assurance.
func surelyHasNoLinks(path string) bool {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	descriptor, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	return err == nil && unix.Close(descriptor) == nil
}
