package datetime

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines that have no zone database

	"github.com/gosql/gosql/internal/sqlerr"
)

// regions holds the named zones that have been loaded.
var regions sync.Map

// shortZones pairs each of Java's three-letter zone ids with what it stands for.
const shortZones = " ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Argentina/Buenos_Aires ART=Africa/Cairo" +
	" AST=America/Anchorage BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Harare CNT=America/St_Johns" +
	" CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Addis_Ababa ECT=Europe/Paris IET=America/Indiana/Indianapolis" +
	" IST=Asia/Kolkata JST=Asia/Tokyo MIT=Pacific/Apia NET=Asia/Yerevan NST=Pacific/Auckland PLT=Asia/Karachi" +
	" PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles SST=Pacific/Guadalcanal" +
	" VST=Asia/Ho_Chi_Minh EST=-05:00 MST=-07:00 HST=-10:00 "

// Zone returns the time zone with the given Java id: a region, a three-letter id, or an offset that
// may follow UTC, GMT or UT. The empty name is UTC.
func Zone(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	if zone := lookupZone(name); zone != nil {
		return zone, nil
	}
	return nil, sqlerr.New("INVALID_TIMEZONE", "%q is not a time zone", name).
		WithHint("use a region such as America/Los_Angeles, or an offset such as +01:00")
}

// lookupZone returns nil for an unknown name, and keeps no reference to it.
func lookupZone(name string) *time.Location {
	if name == "UTC" {
		return time.UTC
	}
	if offset, ok := fixedOffset(name); ok {
		return time.FixedZone(offsetID(name, offset), offset)
	}
	if zone, ok := regions.Load(name); ok {
		return zone.(*time.Location)
	}
	if _, rest, ok := strings.Cut(shortZones, " "+name+"="); ok && len(name) == 3 {
		full, _, _ := strings.Cut(rest, " ")
		return lookupZone(full)
	}
	if name == "" || name == "Local" || name[0] < 'A' || name[0] > 'Z' || strings.ContainsAny(name, ". ") || strings.Contains(name, "//") {
		return nil
	}
	name = strings.Clone(name)
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	regions.Store(name, zone)
	return zone
}

// cutUTC splits off the prefix that an offset may have.
func cutUTC(name string) (prefix, rest string) {
	for _, prefix := range [...]string{"UTC", "GMT", "UT"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return prefix, rest
		}
	}
	return "", name
}

// offsetID spells a fixed zone as Java does.
func offsetID(name string, offset int) string {
	prefix, _ := cutUTC(name)
	switch {
	case offset != 0:
		return string(appendOffset([]byte(prefix), offset, offsetStyle{colon: true, minutes: true, seconds: true}))
	case prefix == "":
		return "Z"
	}
	return prefix
}

// fixedOffset returns the seconds east of UTC of a zone id that is an offset.
func fixedOffset(name string) (int, bool) {
	prefix, rest := cutUTC(name)
	if name == "Z" || prefix != "" && rest == "" {
		return 0, true
	}
	s := scanner{text: rest}
	sign, signed := s.sign()
	hours, digits := s.number()
	var minutes, seconds int64
	switch {
	case !signed:
		return 0, false
	case digits == 4:
		hours, minutes = hours/100, hours%100
	case digits == 6:
		hours, minutes, seconds = hours/10000, hours/100%100, hours%100
	case digits != 1 && digits != 2:
		return 0, false
	case s.skip(':'):
		minutes = s.field(1, 2)
		if s.skip(':') {
			seconds = s.field(2, 2)
		}
	}
	total := hours*3600 + minutes*60 + seconds
	return int(sign * total), s.finished() && minutes < 60 && seconds < 60 && total <= 18*3600
}

// An offsetStyle says how an offset is written.
type offsetStyle struct {
	colon   bool
	minutes bool // written even if zero
	seconds bool // written unless zero
}

func appendOffset(dst []byte, offset int, style offsetStyle) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendTwo(append(dst, sign), offset/3600)
	part := func(value int) {
		if style.colon {
			dst = append(dst, ':')
		}
		dst = appendTwo(dst, value)
	}
	if style.minutes || offset/60%60 != 0 {
		part(offset / 60 % 60)
	}
	if style.seconds && offset%60 != 0 {
		part(offset % 60)
	}
	return dst
}
