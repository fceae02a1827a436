package datetime

import (
	"math"
	"strings"
	"time"
)

// A Clock converts between instants and local times in one zone. It remembers the stretches between
// the zone's transitions that it has met, so it is for one goroutine.
type Clock struct {
	zone    *time.Location
	current stretch
	// known has the last stretch that was met in each period of 2^20 seconds, modulo its length.
	known []stretch
	// other is the clock of the last zone that parsed text named.
	other     *Clock
	otherName string
}

// A stretch is the seconds [from, to), throughout which a zone is offset seconds east of UTC.
type stretch struct {
	from, to, offset int64
}

// NewClock returns a clock of zone. A nil zone is UTC.
func NewClock(zone *time.Location) *Clock {
	if zone == nil {
		zone = time.UTC
	}
	c := &Clock{zone: zone}
	c.current = c.find(0)
	return c
}

// Fixed returns the zone's offset in microseconds, and whether that holds at all times.
func (c *Clock) Fixed() (int64, bool) {
	return c.current.offset * MicrosPerSecond, c.current.from == math.MinInt64 && c.current.to == math.MaxInt64
}

func (c *Clock) find(second int64) stretch {
	t := time.Unix(second, 0).In(c.zone)
	_, offset := t.Zone()
	found := stretch{from: math.MinInt64, to: math.MaxInt64, offset: int64(offset)}
	from, to := t.ZoneBounds()
	if !from.IsZero() {
		found.from = from.Unix()
	}
	if !to.IsZero() {
		found.to = to.Unix()
	}
	return found
}

// offsetAt returns the offset, in seconds, at a second since the epoch.
func (c *Clock) offsetAt(second int64) int64 {
	if second < c.current.from || second >= c.current.to {
		c.moveTo(second)
	}
	return c.current.offset
}

func (c *Clock) moveTo(second int64) {
	const periods = 1024
	if c.known == nil {
		c.known = make([]stretch, periods)
	}
	slot := &c.known[second>>20&(periods-1)]
	if second < slot.from || second >= slot.to {
		*slot = c.find(second)
	}
	c.current = *slot
}

// Offset returns how many microseconds the zone is ahead of UTC at an instant.
func (c *Clock) Offset(instant int64) int64 {
	return c.offsetAt(FloorDiv(instant, MicrosPerSecond)) * MicrosPerSecond
}

// Local returns the local time at an instant. It wraps around within a day of the ends of the range,
// where [Clock.Split] is still right.
func (c *Clock) Local(instant int64) int64 {
	return instant + c.Offset(instant)
}

// Split returns the local date at an instant, and the microseconds since its midnight.
func (c *Clock) Split(instant int64) (days int32, micros int64) {
	second := FloorDiv(instant, MicrosPerSecond)
	local := second + c.offsetAt(second)
	day := FloorDiv(local, SecondsPerDay)
	return int32(day), (local-day*SecondsPerDay-second)*MicrosPerSecond + instant
}

// Date returns the local date at an instant.
func (c *Clock) Date(instant int64) int32 {
	days, _ := c.Split(instant)
	return days
}

// localOffset returns the offset of a local second. As in Java, one that a transition skips
// or repeats takes the offset from before the transition.
func (c *Clock) localOffset(local int64) int64 {
	before := c.offsetAt(local - SecondsPerDay)
	if c.offsetAt(local-before) == before {
		return before
	}
	if after := c.current.offset; c.offsetAt(local-after) == after {
		return after
	}
	return before
}

// Instant returns the instant of a local time, and whether it fits.
func (c *Clock) Instant(local int64) (int64, bool) {
	return MulAdd(c.localOffset(FloorDiv(local, MicrosPerSecond)), -MicrosPerSecond, local)
}

// Join returns the instant of a local date and the microseconds since its midnight, and whether it fits.
func (c *Clock) Join(days int32, micros int64) (int64, bool) {
	if offset, fixed := c.Fixed(); fixed {
		return MulAdd(int64(days), MicrosPerDay, micros-offset)
	}
	midnight := int64(days) * SecondsPerDay
	return MulAdd(midnight-c.localOffset(midnight+FloorDiv(micros, MicrosPerSecond)), MicrosPerSecond, micros)
}

// JoinNear is like [Clock.Join], but a repeated local time keeps the offset of the instant near, if it can.
func (c *Clock) JoinNear(days int32, micros, near int64) (int64, bool) {
	offset := c.Offset(near)
	if instant, ok := MulAdd(int64(days), MicrosPerDay, micros-offset); ok && c.Offset(instant) == offset {
		return instant, true
	}
	return c.Join(days, micros)
}

// Midnight returns the first instant of a local date, and whether it fits.
func (c *Clock) Midnight(days int32) (int64, bool) {
	instant, ok := c.Join(days, 0)
	if ok && c.Offset(instant) != int64(days)*MicrosPerDay-instant {
		return c.current.from * MicrosPerSecond, true // midnight was skipped
	}
	return instant, ok
}

// Named returns a clock of the zone with the given id, or nil if there is none. It is quick while the id stays the same.
func (c *Clock) Named(name string) *Clock {
	if c.other == nil || name != c.otherName {
		zone := lookupZone(name)
		if zone == nil {
			return nil
		}
		c.other = NewClock(zone)
		c.otherName = strings.Clone(name)
	}
	return c.other
}
