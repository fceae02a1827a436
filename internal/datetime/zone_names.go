package datetime

import (
	"strings"
	"time"
	"unicode"

	"github.com/gosql/gosql/internal/sqlerr"
)

// zoneNames has the English names of the commonest zones, which the zone database lacks.
var zoneNames = [...]struct {
	short, long string
	minutes     int64
	// region is the zone that Java reads the names as. It is empty where the short one is ambiguous.
	region string
}{
	{"UTC", "Coordinated Universal Time", 0, "UTC"}, {"GMT", "Greenwich Mean Time", 0, "GMT"},
	{"PST", "Pacific Standard Time", -480, "PST"}, {"PDT", "Pacific Daylight Time", -420, "PST"},
	{"MST", "Mountain Standard Time", -420, "America/Denver"}, {"MDT", "Mountain Daylight Time", -360, "America/Denver"},
	{"CST", "Central Standard Time", -360, "CST"}, {"CDT", "Central Daylight Time", -300, "CST"},
	{"EST", "Eastern Standard Time", -300, "America/New_York"}, {"EDT", "Eastern Daylight Time", -240, "America/New_York"},
	{"AKST", "Alaska Standard Time", -540, "AST"}, {"AKDT", "Alaska Daylight Time", -480, "AST"},
	{"HST", "Hawaii-Aleutian Standard Time", -600, "Pacific/Honolulu"},
	{"CET", "Central European Standard Time", 60, "ECT"}, {"CEST", "Central European Summer Time", 120, "ECT"},
	{"EET", "Eastern European Standard Time", 120, "Europe/Bucharest"}, {"EEST", "Eastern European Summer Time", 180, "Europe/Bucharest"},
	{"JST", "Japan Standard Time", 540, "JST"}, {"KST", "Korean Standard Time", 540, "Asia/Seoul"},
	{"HKT", "Hong Kong Standard Time", 480, "Asia/Hong_Kong"}, {"MSK", "Moscow Standard Time", 180, "Europe/Moscow"},
	{"AEST", "Australian Eastern Standard Time", 600, "AET"}, {"AEDT", "Australian Eastern Daylight Time", 660, "AET"},
	{"NZST", "New Zealand Standard Time", 720, "NST"}, {"NZDT", "New Zealand Daylight Time", 780, "NST"},
	{"BST", "British Summer Time", 60, ""}, {"IST", "India Standard Time", 330, ""}, {"CST", "China Standard Time", 480, ""},
}

func (c *Clock) zoneName(instant int64, long bool) (string, error) {
	short, _ := time.UnixMicro(instant).In(c.zone).Zone()
	for _, known := range zoneNames {
		if known.short == short && known.minutes*MicrosPerMinute == c.Offset(instant) {
			if long {
				return known.long, nil
			}
			return short, nil
		}
	}
	if _, fixed := fixedOffset(c.zone.String()); fixed {
		return c.zone.String(), nil
	}
	return "", sqlerr.New(sqlerr.Unsupported, "the pattern letter z has no name for the zone %s at that time", c.zone).
		WithHint("VV writes the zone's id, and XXX its offset")
}

// zoneID reads a zone's id or, if names is set, its name.
func (s *scanner) zoneID(names, long bool) (id string) {
	prefix, rest := cutUTC(s.rest())
	if offset := (scanner{text: rest}); offset.offset(offsetStyle{colon: true, minutes: true, seconds: true}, 2) != noOffset {
		id = s.rest()[:len(prefix)+offset.at]
		s.at += len(id)
		return id
	}
	length := strings.IndexFunc(s.rest()+" ", func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("/_-+", c)
	})
	if word := s.rest()[:length]; strings.Contains(word, "/") {
		s.at += length
		return word
	}
	for _, known := range zoneNames {
		if known.region != "" && (names && !long && s.skipWord(known.short) || long && s.skipWord(known.long)) {
			return known.region
		}
	}
	if prefix == "" && !s.skipWord("Z") {
		s.bad = true
	}
	s.at += len(prefix)
	return "UTC"
}
