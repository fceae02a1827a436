package pgtypes

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"pgregory.net/rapid"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/sqlerr"
)

func encode(x columnar.Value, format Format) []byte {
	return NewEncoder(x.Type, format, time.UTC)([]byte{}, x.Vector(), 0)
}

func TestValuesSurviveBothFormats(t *testing.T) {
	for _, c := range []struct {
		oid      OID
		in, want string
	}{
		{pgtype.BoolOID, " ON ", "t"},
		{pgtype.Int2OID, "-32768", "-32768"},
		{pgtype.Float4OID, "1000000", "1e+06"},
		{pgtype.Float8OID, "0.00001", "1e-05"},
		{pgtype.Float8OID, "-inf", "-Infinity"},
		{pgtype.NumericOID, "-0.0500", "-0.0500"},
		{pgtype.NumericOID, "1e8", "100000000"},
		{pgtype.NumericOID, "0.00", "0.00"},
		{pgtype.ByteaOID, `a\000\\`, `\x61005c`},
		{pgtype.DateOID, "0044-03-15 BC", "0044-03-15 BC"},
		{pgtype.DateOID, "12000-01-02", "12000-01-02"},
		{pgtype.DateOID, "1969-12-31 +02", "1969-12-31"},
		{pgtype.DateOID, "1969-12-31 00:00:00Z", "1969-12-31"},
		{pgtype.TimestampOID, "1999-12-31T23:59:59.50+05", "1999-12-31 23:59:59.5"},
		{pgtype.TimestamptzOID, "2000-01-01 00:00:00+05:30", "1999-12-31 18:30:00+00"},
		{pgtype.IntervalOID, "1.5 months 2 hours", "1 mon 15 days 02:00:00"},
		{pgtype.IntervalOID, "-1 year 3 days -100:00:00.25", "-1 years +3 days -100:00:00.25"},
		{pgtype.IntervalOID, "-1-2 3 1:30.5", "-1 years -2 mons +3 days 00:01:30.5"},
		{pgtype.IntervalOID, "P1DT2M", "1 day 00:02:00"},
		{pgtype.TextArrayOID, `{ a b ,"",NULL,"null","\"\\"}`, `{"a b","",NULL,"null","\"\\"}`},
		{pgtype.Int4ArrayOID, "{}", "{}"},
	} {
		value, err := NewDecoder(ByOID(c.oid), nil, Text, time.UTC).Decode([]byte(c.in))
		if err == nil {
			value, err = NewDecoder(ByOID(c.oid), nil, Binary, time.UTC).Decode(encode(value, Binary))
		}
		if err != nil {
			t.Errorf("%s: %v", c.in, err)
		} else if got := string(encode(value, Text)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.in, got, c.want)
		}
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for text, oid := range map[string]OID{
		"32768": pgtype.Int2OID, "1.5": pgtype.Int4OID, "1e40": pgtype.Float4OID, "NaN": pgtype.NumericOID, "2024-02-29 junk": pgtype.DateOID,
		"2023-02-29": pgtype.DateOID, "12:00:00": pgtype.TimestampOID, "1 fortnight": pgtype.IntervalOID, "{{1}}": pgtype.Int4ArrayOID, "{1,}": pgtype.Int4ArrayOID,
	} {
		if value, err := NewDecoder(ByOID(oid), nil, Text, time.UTC).Decode([]byte(text)); err == nil {
			t.Errorf("%s became %v", text, value)
		}
	}
}

func TestBinaryNumericsAgreeWithPgx(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unscaled, _ := decimal.Parse(rapid.StringMatching(`-?[0-9]{1,30}0{0,8}`).Draw(t, "digits"), 0)
		x := columnar.Value{Type: types.Decimal(38, rapid.IntRange(0, 38).Draw(t, "scale")), Decimal: unscaled}
		var theirs pgtype.Numeric
		if err := pgtype.NewMap().Scan(pgtype.NumericOID, pgtype.BinaryFormatCode, encode(x, Binary), &theirs); err != nil {
			t.Fatal(err)
		}
		for _, format := range []Format{Text, Binary} {
			data, _ := pgtype.NewMap().Encode(pgtype.NumericOID, int16(format), theirs, nil)
			if back, err := NewDecoder(ByOID(pgtype.NumericOID), x.Type, format, nil).Decode(data); err != nil || !back.Identical(x) {
				t.Fatalf("%v came back as %v, %v", x.Decimal, back.Decimal, err)
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"1", `{"a",NULL}`, "2024-02-29 01:02:03+04 BC", "1 day 02:03 ago", "\x00\x01\x00\x00\x00\x00\x00\x02\x00\x07"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, from := range All() {
			for _, format := range []Format{Text, Binary} {
				if value, err := NewDecoder(&from, nil, format, time.UTC).Decode(data); err == nil && !value.Null {
					encode(value, Text)
				} else if err != nil && sqlerr.ClassOf(err) == "" {
					t.Fatal(err)
				}
			}
		}
	})
}
