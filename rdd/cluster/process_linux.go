package cluster

import "syscall"

// detached keeps the terminal's Ctrl-C, which is for the driver, from a child. A child that is stopped
// when its parent dies is woken, so that it notices and exits.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGCONT}
}
