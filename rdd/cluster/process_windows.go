package cluster

import "syscall"

// detached keeps a Ctrl-C that is meant for the driver from the executor.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
