package datetime

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
)

func TestCalendarMatchesGo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	dates := []int32{math.MinInt32 + 7, math.MaxInt32 - 7}
	for i := range int32(daysPerEra) {
		dates = append(dates, i-daysPerEra/2, int32(random.Uint32())/2)
	}
	for _, days := range dates {
		want := time.Unix(int64(days)*SecondsPerDay, 0).UTC()
		year, month, day := Civil(days)
		weekYear, week := ISOWeek(days)
		wantWeekYear, wantWeek := want.ISOWeek()
		got := [...]int{year, month, day, Year(days), Month(days), Day(days), (Weekday(days) + 1) % 7, DayOfYear(days), weekYear, week}
		if got != [...]int{want.Year(), int(want.Month()), want.Day(), year, month, day, int(want.Weekday()), want.YearDay(), wantWeekYear, wantWeek} {
			t.Fatalf("day %d is %v, want %v", days, got, want)
		}
		if back, ok := ParseDate(string(AppendDate(nil, days))); !ok || back != days {
			t.Fatalf("day %d came back as %d", days, back)
		}
	}
}

func TestMulAdd(t *testing.T) {
	edges := []int64{0, 1, -1, 2, -2, 1 << 32, -1 << 31, math.MaxInt64, math.MinInt64, math.MaxInt64 / 2}
	for _, a := range edges {
		for _, b := range edges {
			for _, c := range edges {
				want := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
				want.Add(want, big.NewInt(c))
				if got, fits := MulAdd(a, b, c); fits != want.IsInt64() || fits && got != want.Int64() {
					t.Errorf("%d*%d+%d = %d, %v; want %v", a, b, c, got, fits, want)
				}
			}
		}
	}
}

func clockIn(t testing.TB, name string) *Clock {
	zone, err := Zone(name)
	if err != nil {
		t.Fatal(err)
	}
	return NewClock(zone)
}

func TestClockMatchesGo(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, name := range []string{"UTC", "+05:45", "PST", "Australia/Lord_Howe", "Pacific/Apia", "America/Sao_Paulo"} {
		clock := clockIn(t, name)
		for range 20000 {
			instant := random.Int64N(8e15) - 4e15
			want := time.UnixMicro(instant).In(clock.zone).Format("2006-01-02 15:04:05.999999")
			if got := string(clock.AppendTimestamp(nil, instant)); got != want {
				t.Fatalf("%d in %s is %s, want %s", instant, name, got, want)
			}
			// A repeated local time reads as the earlier of its instants.
			if back, ok := clock.ParseTimestamp(want); !ok || back > instant || clock.Local(back) != clock.Local(instant) {
				t.Fatalf("%s in %s is %d, want %d", want, name, back, instant)
			}
		}
	}
}

func TestParseTimestamp(t *testing.T) {
	clock := clockIn(t, "Europe/Berlin")
	for text, want := range map[string]string{
		"2031":                                "2030-12-31 23:00:00",
		" 2031-7-4T5\n":                       "2031-07-04 03:00:00",
		"2031-03-30 02:30:00":                 "2031-03-30 01:30:00", // skipped
		"2031-10-26 02:30:00":                 "2031-10-26 00:30:00", // repeated
		"2031-01-01 00:00:00.1234569 UTC-1:3": "2031-01-01 01:03:00.123456",
		"2031-01-01 09:00:00Asia/Tokyo":       "2031-01-01 00:00:00",
		"294247-01-10T04:00:54.775807Z":       "+294247-01-10 04:00:54.775807",
		"294247-01-10T04:00:54.775808Z":       "",
		"2031-02-29 00:00:00":                 "",
		"2031-01-01 24:00:00":                 "",
		"2031-01-01 00:00Z":                   "",
		"2031-01-01 00:00:00 Mars/Base":       "",
		"20310101":                            "",
	} {
		got := ""
		if instant, ok := clock.ParseTimestamp(text); ok {
			got = string(AppendLocal(nil, instant))
		}
		if got != want {
			t.Errorf("%q is %q in UTC, want %q", text, got, want)
		}
	}
}

func TestIntervalText(t *testing.T) {
	for want, v := range map[string]Interval{
		"INTERVAL '-1-2' YEAR TO MONTH":                       {FieldYear, FieldMonth, -14},
		"INTERVAL '14' MONTH":                                 {FieldMonth, FieldMonth, 14},
		"INTERVAL '01:00.5' MINUTE TO SECOND":                 {FieldMinute, FieldSecond, 60500000},
		"INTERVAL '-106751991 04:00:54.775808' DAY TO SECOND": {FieldDay, FieldSecond, math.MinInt64},
	} {
		back, err := ParseInterval(want, v.From, v.To)
		if got := string(v.Append(nil)); got != want || err != nil || back != v.Value {
			t.Errorf("%v is written %s; %s reads as %d, %v", v, got, want, back, err)
		}
	}
	if v, err := ParseCalendar("INTERVAL 14 months 1 week -1.5 seconds"); string(v.Append(nil)) != "1 years 2 months 7 days -1.5 seconds" {
		t.Errorf("got %v, %v", v, err)
	}
	for _, text := range []string{"", "1", "1.5 days", "1 day 1 month", "1 fortnight", "99999999999 days"} {
		if _, err := TextLiteral(text); sqlerr.ClassOf(err) == "" {
			t.Errorf("%q was taken as an interval", text)
		}
	}
}

func TestPatternsRoundTrip(t *testing.T) {
	clock := clockIn(t, "America/New_York")
	instant := time.Date(2031, 7, 4, 16, 5, 0, 0, time.UTC).UnixMicro()
	for text, want := range map[string]string{
		"yyyyMMddHHmm":                "203107041205",
		"d MMMM y G, h:mm a z":        "4 July 2031 AD, 12:05 PM EDT",
		"yy-DDD'T'kk:mm[:ss.SSS]XXX":  "31-185T12:05:00.000-04:00",
		"M/d/y K 'o''clock' m a O VV": "7/4/2031 0 o'clock 5 PM GMT-4 America/New_York",
	} {
		pattern, err := ParsePattern(text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := pattern.Append(nil, clock, instant)
		if back, ok := pattern.Parse(clock, want); string(got) != want || err != nil || !ok || back != instant {
			t.Errorf("%s writes %q, %v, and reads %q as %d", text, got, err, want, back)
		}
	}
}

// FuzzText checks that whatever is read can be written, and reads the same again.
func FuzzText(f *testing.F) {
	f.Add("2031-07-04 05:06:07.8+01", "yyyy-MM-dd HH:mm:ss[.S][X]")
	f.Add("interval '1 2:3' day to minute", "'q' zzzz")
	f.Add("1 year -2.5 seconds", "y G")
	f.Fuzz(func(t *testing.T, text, layout string) {
		if local, ok := ParseLocal(text); ok {
			if back, _ := ParseLocal(string(AppendLocal(nil, local))); back != local {
				t.Errorf("%q is %d, and then %d", text, local, back)
			}
		}
		if v, err := ParseCalendar(text); err == nil {
			if back, _ := ParseCalendar(string(v.Append(nil))); back != v {
				t.Errorf("%q is %v, and then %v", text, v, back)
			}
		}
		if micros, err := ParseInterval(text, FieldDay, FieldMinute); err == nil && micros%MicrosPerMinute != 0 {
			t.Errorf("%q has seconds", text)
		}
		if pattern, err := ParsePattern(layout); err == nil {
			instant, _ := pattern.Parse(NewClock(nil), text)
			if _, err := pattern.Append(nil, NewClock(nil), instant); err != nil {
				t.Error(err)
			}
		}
	})
}
