//go:build unix && !linux

package cluster

import "syscall"

// detached keeps the terminal's Ctrl-C, which is for the driver, from a child.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
