//go:build !unix && !windows

package cluster

import "syscall"

func detached() *syscall.SysProcAttr {
	return nil
}
