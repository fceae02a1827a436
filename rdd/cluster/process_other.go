//go:build !unix

package cluster

import "syscall"

func detached() *syscall.SysProcAttr {
	return nil
}
