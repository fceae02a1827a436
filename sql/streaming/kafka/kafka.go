// Package kafka lets streams read and write Kafka topics, with Spark's columns and options.
// Import it for that effect:
//
//	import _ "github.com/gosql/gosql/sql/streaming/kafka"
package kafka

import (
	"github.com/gosql/gosql/columnar/types"
	_ "github.com/gosql/gosql/sql/streaming" // adds streams to SQL
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

func init() {
	connector.RegisterSource("kafka", newInput)
	connector.RegisterSink("kafka", newSink)
}

// The classes of errors.
const (
	invalid  = "INVALID_OPTIONS"
	failed   = "KAFKA_FAILED"
	dataLoss = "KAFKA_DATA_LOSS"
)

// The positions of the source's columns.
const (
	keyColumn = iota
	valueColumn
	topicColumn
	partitionColumn
	offsetColumn
	timestampColumn
	timestampTypeColumn
	headersColumn
)

func headersType() *types.Type {
	return types.Array(types.Struct(types.Field{Name: "key", Type: types.String}, types.Field{Name: "value", Type: types.Binary}))
}

func sourceColumns(withHeaders bool) types.Schema {
	columns := types.Schema{
		keyColumn:           {Name: "key", Type: types.Binary},
		valueColumn:         {Name: "value", Type: types.Binary},
		topicColumn:         {Name: "topic", Type: types.String},
		partitionColumn:     {Name: "partition", Type: types.Int},
		offsetColumn:        {Name: "offset", Type: types.BigInt},
		timestampColumn:     {Name: "timestamp", Type: types.Timestamp},
		timestampTypeColumn: {Name: "timestampType", Type: types.Int},
	}
	if withHeaders {
		columns = append(columns, types.Field{Name: "headers", Type: headersType()})
	}
	return columns
}
