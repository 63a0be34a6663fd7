//go:build !linux

package toolgate

import "syscall"

// Only Linux ends a child when its parent is killed.
func dieWithParent(*syscall.SysProcAttr) {}
