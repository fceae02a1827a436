package kafka

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

const (
	// unsentBytes bounds the records that await an answer.
	unsentBytes = 32 << 20
	// anyPartition marks a record whose row chooses none.
	anyPartition = -1
	badRows      = "KAFKA_INVALID_ROWS"
)

// A sink sends each row as a record, and waits until all replicas in sync have it.
type sink struct {
	access *access
	client *kgo.Client
	// topic is empty if the rows name theirs.
	topic string
	// at has the position of each column that the rows have, by its name.
	at map[string]int
}

func newSink(ctx context.Context, spec connector.SinkSpec) (connector.Sink, error) {
	brokers, err := readAccess(spec.Statement, spec.Options)
	if err != nil {
		return nil, err
	}
	s := &sink{access: brokers, topic: strings.TrimSpace(spec.Options.String("topic", ""))}
	producing := producerOptions(spec, brokers)
	if err := cmp.Or(spec.RefuseLocation("kafka"), spec.Options.Check(), s.findColumns(spec.Schema)); err != nil {
		return nil, err
	}
	for _, server := range brokers.Servers {
		if err := spec.Statement.CheckWrite("kafka://"+server+"/"+s.topic, false); err != nil {
			return nil, err
		}
	}
	if s.client, err = brokers.dial(producing...); err != nil {
		return nil, err
	}
	if err := s.client.Ping(ctx); err != nil {
		s.client.Close()
		return nil, brokers.failure(ctx, "reach a broker", err)
	}
	return s, nil
}

func producerOptions(spec connector.SinkSpec, brokers *access) []kgo.Opt {
	codecs := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}
	codec := spec.Options.Choice("kafka.compression.type", "snappy", "none", "gzip", "snappy", "lz4", "zstd")
	spec.Options.Choice("kafka.acks", "all", "all", "-1")
	largest := spec.Options.Int("kafka.max.request.size", 1_000_000)
	if largest < 1024 || largest > unsentBytes {
		spec.Options.Reject("kafka.max.request.size", fmt.Sprintf("from 1024 to %d", unsentBytes))
	}
	options := []kgo.Opt{
		kgo.ProducerBatchCompression(codecs[codec]), kgo.ProducerBatchMaxBytes(int32(largest)), kgo.MaxBufferedBytes(unsentBytes),
		kgo.RecordPartitioner(partitioner{}), kgo.RecordDeliveryTimeout(brokers.Patience), kgo.AllowIdempotentProduceCancellation(),
	}
	if spec.Statement.Session.Client == nil {
		options = append(options, kgo.AllowAutoTopicCreation())
	}
	return options
}

func (s *sink) findColumns(schema types.Schema) error {
	text := []*types.Type{types.String, types.Binary}
	allowed := map[string][]*types.Type{"key": text, "value": text, "topic": {types.String}, "partition": {types.Int}, "headers": {headersType()}}
	s.at = map[string]int{}
	for i, field := range schema {
		name := strings.ToLower(field.Name)
		_, twice := s.at[name]
		fits := func(t *types.Type) bool { return t.Equal(field.Type) || !t.IsNested() && t.Kind == field.Type.Kind }
		switch {
		case allowed[name] == nil || twice:
			return sqlerr.New(badRows, "a record has no place for the column %s; it has one each of key, value, topic, partition and headers", field.Name).
				WithHint("Put the columns into one, as with to_json(struct(*)) AS value.")
		case field.Type.Kind != types.KindNull && !slices.ContainsFunc(allowed[name], fits):
			return sqlerr.New(badRows, "the column %s is %s; cast it to %s", field.Name, field.Type.SQL(), allowed[name][0].SQL())
		}
		s.at[name] = i
	}
	if _, has := s.at["value"]; !has {
		return sqlerr.New(badRows, "rows for Kafka need a column named value")
	}
	if _, has := s.at["topic"]; !has && s.topic == "" {
		return sqlerr.New(invalid, "give the option topic, or a column of that name")
	}
	return nil
}

func (s *sink) Write(ctx context.Context, batch connector.Batch) (rows int64, err error) {
	var refused atomic.Pointer[error]
	answered := func(record *kgo.Record, err error) {
		if err != nil {
			refused.CompareAndSwap(nil, new(s.access.failure(ctx, "write to "+record.Topic, err)))
		}
	}
	firstRefusal := func() error { return *cmp.Or(refused.Load(), new(error)) }
	// Each batch is a copy, which its records may point into.
	err = batch.Rows.Batches(ctx, func(some *columnar.Batch) error {
		records, err := s.records(some)
		for i := 0; i < len(records) && refused.Load() == nil; i++ {
			s.client.Produce(ctx, &records[i], answered)
		}
		rows += int64(len(records))
		return cmp.Or(err, firstRefusal())
	})
	if err == nil {
		err = s.client.Flush(ctx)
	}
	return rows, cmp.Or(err, firstRefusal())
}

func (s *sink) records(batch *columnar.Batch) ([]kgo.Record, error) {
	column := func(name string) *columnar.Vector {
		if at, has := s.at[name]; has {
			return batch.Columns[at]
		}
		return nil
	}
	keys := column("key")
	values := column("value")
	topics := column("topic")
	partitions := column("partition")
	headers := column("headers")
	records := make([]kgo.Record, batch.Rows)
	for i := range records {
		r := &records[i]
		r.Key = bytesAt(keys, i)
		r.Value = bytesAt(values, i)
		r.Topic = s.topic
		r.Partition = anyPartition
		if r.Topic == "" {
			r.Topic = string(bytesAt(topics, i))
			if r.Topic == "" {
				return nil, sqlerr.New(badRows, "a row has no topic, and there is no option topic")
			}
		}
		if partitions != nil && !partitions.IsNull(i) {
			r.Partition = columnar.Values[int32](partitions)[i]
			if r.Partition < 0 {
				return nil, sqlerr.New(badRows, "a row has the partition %d", r.Partition)
			}
		}
		if headers == nil || headers.IsNull(i) {
			continue
		}
		pairs := headers.Children[0]
		for at := headers.Span(i).Start(); at < headers.Span(i).End(); at++ {
			if pairs.IsNull(at) || pairs.Children[0].IsNull(at) {
				return nil, sqlerr.New(badRows, "a row has a header without a key")
			}
			r.Headers = append(r.Headers, kgo.RecordHeader{Key: string(pairs.Children[0].Bytes(at)), Value: bytesAt(pairs.Children[1], at)})
		}
	}
	return records, nil
}

// bytesAt returns nil only for NULL, or if there is no column.
func bytesAt(v *columnar.Vector, i int) []byte {
	if v == nil || v.IsNull(i) {
		return nil
	}
	if value := v.Bytes(i); value != nil {
		return value
	}
	return []byte{}
}

func (s *sink) Close() error {
	s.client.Close()
	return nil
}

// A partitioner obeys a row that names its partition, and places the others as Kafka's own client does.
type partitioner struct {
	usual kgo.TopicPartitioner
}

func (partitioner) ForTopic(topic string) kgo.TopicPartitioner {
	return partitioner{kgo.StickyKeyPartitioner(nil).ForTopic(topic)}
}

func (p partitioner) RequiresConsistency(r *kgo.Record) bool {
	return r.Partition != anyPartition || p.usual.RequiresConsistency(r)
}

func (p partitioner) Partition(r *kgo.Record, n int) int {
	if r.Partition != anyPartition {
		return int(r.Partition)
	}
	return p.usual.Partition(r, n)
}

// OnNewBatch implements [kgo.TopicPartitionerOnNewBatch], by which records without keys move on to another partition.
func (p partitioner) OnNewBatch() {
	p.usual.(kgo.TopicPartitionerOnNewBatch).OnNewBatch()
}
