package postgres

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/jdbc"
)

// The ids of the types that are read in binary.
const (
	oidBool        = 16
	oidBytea       = 17
	oidInt8        = 20
	oidInt2        = 21
	oidInt4        = 23
	oidText        = 25
	oidFloat4      = 700
	oidFloat8      = 701
	oidChar        = 1042
	oidVarchar     = 1043
	oidDate        = 1082
	oidTimestamp   = 1114
	oidTimestampTZ = 1184
	oidNumeric     = 1700
)

type nativeType struct {
	name  string
	array uint32
	as    *types.Type
}

var nativeTypes = map[uint32]nativeType{
	oidBool:        {"boolean", 1000, types.Boolean},
	oidBytea:       {"bytea", 1001, types.Binary},
	oidInt2:        {"smallint", 1005, types.SmallInt},
	oidInt4:        {"integer", 1007, types.Int},
	oidInt8:        {"bigint", 1016, types.BigInt},
	oidText:        {"text", 1009, types.String},
	oidChar:        {"character", 1014, types.String},
	oidVarchar:     {"varchar", 1015, types.String},
	oidFloat4:      {"real", 1021, types.Float},
	oidFloat8:      {"double precision", 1022, types.Double},
	oidDate:        {"date", 1182, types.Date},
	oidTimestamp:   {"timestamp", 1115, types.TimestampNTZ},
	oidTimestampTZ: {"timestamptz", 1185, types.Timestamp},
	oidNumeric:     {"numeric", 1231, nil},
}

func (c conn) Describe(ctx context.Context, source jdbc.Source) ([]jdbc.Column, float64, error) {
	query := "SELECT * FROM " + source.SQL
	statement, err := c.pg.Prepare(ctx, "", query, nil)
	if err != nil {
		return nil, 0, err
	}
	columns := make([]jdbc.Column, len(statement.Fields))
	for i, field := range statement.Fields {
		columns[i] = describeField(field, c.pg.ParameterStatus("server_encoding") == "UTF8")
	}
	return columns, c.estimate(ctx, query), nil
}

// estimate returns 0 if the server will not say, as for a user who may read only some columns.
func (c conn) estimate(ctx context.Context, query string) float64 {
	result := c.pg.ExecParams(ctx, "EXPLAIN (FORMAT JSON) "+query, nil, nil, nil, nil).Read()
	var plans []struct {
		Plan struct {
			Rows float64 `json:"Plan Rows"`
		}
	}
	if len(result.Rows) != 1 || json.Unmarshal(result.Rows[0][0], &plans) != nil || len(plans) != 1 {
		return 0
	}
	return plans[0].Plan.Rows
}

// describeField gives a column of any other type than the native ones no code: it is read as its text.
func describeField(field pgconn.FieldDescription, unicode bool) jdbc.Column {
	name := driver{}.Quote(field.Name)
	c := jdbc.Column{Name: field.Name, Native: fmt.Sprint("type ", field.DataTypeOID), Type: types.String, Select: name}
	for oid, native := range nativeTypes {
		if field.DataTypeOID != oid && field.DataTypeOID != native.array {
			continue
		}
		c.Code, c.Native, c.Type = oid, native.name, native.as
		if oid == oidNumeric {
			c.Type = numericType(field.TypeModifier)
		}
		if field.DataTypeOID == native.array {
			c.Native, c.Type = c.Native+"[]", types.Array(c.Type)
			return c
		}
	}
	switch c.Code {
	case 0:
		c.Loose = true // IS NULL holds for a record whose fields are NULL
	case oidBytea, oidChar: // character(n) compares without its trailing blanks
	case oidText, oidVarchar:
		if unicode {
			c.Equal, c.Ordered = name, name+` COLLATE "C"`
		}
	default:
		c.Equal, c.Ordered = name, name
	}
	c.Wall = c.Code == oidTimestamp
	if (c.Wall || c.Code == oidTimestampTZ) && field.TypeModifier >= 0 {
		c.Tick = jdbc.Tick(int(field.TypeModifier))
	}
	return c
}

func numericType(modifier int32) *types.Type {
	if modifier < 4 {
		return jdbc.AnyDecimal()
	}
	modifier -= 4
	return jdbc.Decimal(int(modifier>>16), int(modifier<<21>>21)) // the scale is 11 bits, with a sign
}
