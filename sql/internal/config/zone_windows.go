package config

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// systemZone returns the name of the zone that the system is set to, or nothing. Windows has names
// of its own, which its copy of ICU translates.
func systemZone() string {
	defaultZone := windows.NewLazySystemDLL("icu.dll").NewProc("ucal_getDefaultTimeZone")
	if defaultZone.Find() != nil {
		return ""
	}
	var name [128]uint16
	var status int32
	// The outcome is in status.
	_, _, _ = defaultZone.Call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(unsafe.Pointer(&status)))
	if status > 0 {
		return ""
	}
	return windows.UTF16ToString(name[:])
}
