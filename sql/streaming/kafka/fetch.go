package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

const (
	// fetchBytes is how much one request asks for. A broker sends a larger batch of records whole.
	fetchBytes = 1 << 20
	// leaderAge is how long the leader of a partition is trusted while it answers.
	leaderAge = time.Minute
)

// openClients has the *kgo.Client of each running source by its Run, for the tasks of this process to share.
var openClients sync.Map

// reading is what a task needs to know of its source.
type reading struct {
	Access                         *access
	Run                            string
	Headers, SkipLost, Uncommitted bool
}

// isolation returns the protocol's number for whether records of open and aborted transactions are read.
func (r *reading) isolation() int8 {
	if r.Uncommitted {
		return 0
	}
	return 1
}

// A stretch is the records of one partition with offsets in [From, To). Compaction and transactions leave gaps in it.
type stretch struct {
	Reading   *reading
	Partition partition
	From, To  int64
}

func (s stretch) Cost() int64 {
	return s.To - s.From
}

func (s stretch) Open() (connector.Cursor, error) {
	c := &cursor{left: s, decompressor: kgo.DefaultDecompressor()}
	if shared, open := openClients.Load(s.Reading.Run); open {
		c.client = shared.(*kgo.Client)
		return c, nil
	}
	client, err := s.Reading.Access.dial()
	if err != nil {
		return nil, err
	}
	c.client, c.owned = client, true
	return c, nil
}

type cursor struct {
	left         stretch
	client       *kgo.Client
	owned        bool
	decompressor kgo.Decompressor
}

func (c *cursor) Close() {
	if c.owned {
		c.client.Close()
	}
}

func (c *cursor) Fill(ctx context.Context, batch *columnar.Batch) error {
	brokers := c.left.Reading.Access
	for batch.Rows == 0 && c.left.From < c.left.To {
		age := leaderAge
		err := brokers.persist(ctx, func() error {
			err := c.advance(ctx, batch, age)
			age = time.Nanosecond
			return err
		})
		if err != nil {
			return brokers.failure(ctx, fmt.Sprintf("read offset %d of %s", c.left.From, c.left.Partition), err)
		}
	}
	return nil
}

// advance moves past at least one offset, or fails and leaves batch as it was.
func (c *cursor) advance(ctx context.Context, batch *columnar.Batch, metadataAge time.Duration) error {
	s := &c.left
	answer, err := c.fetch(ctx, metadataAge)
	if err == nil {
		err = kerr.ErrorForCode(answer.ErrorCode)
	}
	switch {
	case errors.Is(err, kerr.OffsetOutOfRange):
		return c.skipDeleted(ctx)
	case errors.Is(err, errNoPartition):
		return c.skip(s.To)
	case err != nil:
		return err
	}
	how := kgo.ProcessFetchPartitionOpts{Offset: s.From, Topic: s.Partition.Topic, Partition: s.Partition.Number, IsolationLevel: kgo.ReadCommitted()}
	if s.Reading.Uncommitted {
		how.IsolationLevel = kgo.ReadUncommitted()
	}
	fetched, next := kgo.ProcessFetchPartition(how, answer, c.decompressor, nil)
	switch {
	case fetched.Err != nil:
		return fetched.Err
	case next <= s.From && s.Reading.SkipLost && answer.HighWatermark <= s.From:
		return c.skip(s.To)
	case next <= s.From:
		return fmt.Errorf("the broker sends no record, and says that the partition ends at %d", answer.HighWatermark)
	}
	for _, record := range fetched.Records {
		if record.Offset < s.To {
			appendRecord(batch, record)
		}
	}
	s.From = next
	return nil
}

// skipDeleted moves to the first offset that the partition still has.
func (c *cursor) skipDeleted(ctx context.Context) error {
	p := c.left.Partition
	first, err := listOffsets(ctx, c.client, []partition{p}, earliest, c.left.Reading.isolation())
	switch {
	case err != nil:
		return err
	case first[p] <= c.left.From: // so it is the end that was cut off
		return c.skip(c.left.To)
	}
	return c.skip(first[p])
}

func (c *cursor) skip(to int64) error {
	if !c.left.Reading.SkipLost {
		return lost("offsets %d to %d of %s were deleted before they were read", c.left.From, to-1, c.left.Partition)
	}
	c.left.From = to
	return nil
}

var errNoPartition = errors.New("no such partition")

// locate returns the leader of the partition, and the ID of its topic.
func (c *cursor) locate(ctx context.Context, metadataAge time.Duration) (leader int32, topicID [16]byte, err error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &c.left.Partition.Topic}}
	response, err := c.client.RequestCachedMetadata(ctx, request, metadataAge)
	if err != nil {
		return 0, topicID, err
	}
	for _, topic := range response.Topics {
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition) {
			return 0, topicID, err
		}
		for _, p := range topic.Partitions {
			switch {
			case p.Partition != c.left.Partition.Number:
			case p.Leader < 0:
				return 0, topicID, kerr.LeaderNotAvailable
			default:
				return p.Leader, topic.TopicID, nil
			}
		}
	}
	if metadataAge == leaderAge { // the partition may be newer than what is cached
		return 0, topicID, kerr.UnknownTopicOrPartition
	}
	return 0, topicID, errNoPartition
}

func (c *cursor) fetch(ctx context.Context, metadataAge time.Duration) (*kmsg.FetchResponseTopicPartition, error) {
	leader, topicID, err := c.locate(ctx, metadataAge)
	if err != nil {
		return nil, err
	}
	asked := kmsg.NewFetchRequestTopicPartition()
	asked.Partition = c.left.Partition.Number
	asked.FetchOffset = c.left.From
	asked.PartitionMaxBytes = fetchBytes
	request := kmsg.NewPtrFetchRequest()
	request.MaxWaitMillis = 500
	request.MinBytes = 1
	request.MaxBytes = fetchBytes
	request.IsolationLevel = c.left.Reading.isolation()
	request.Topics = []kmsg.FetchRequestTopic{{Topic: c.left.Partition.Topic, TopicID: topicID, Partitions: []kmsg.FetchRequestTopicPartition{asked}}}
	response, err := request.RequestWith(ctx, c.client.Broker(int(leader)))
	switch {
	case err != nil:
		return nil, err
	case response.ErrorCode != 0:
		return nil, kerr.ErrorForCode(response.ErrorCode)
	case len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1:
		return nil, kerr.ThrottlingQuotaExceeded
	}
	return &response.Topics[0].Partitions[0], nil
}

func appendRecord(batch *columnar.Batch, record *kgo.Record) {
	columns := batch.Columns
	appendBytes(columns[keyColumn], record.Key)
	appendBytes(columns[valueColumn], record.Value)
	columns[topicColumn].AppendText(record.Topic)
	columnar.Append(columns[partitionColumn], record.Partition)
	columnar.Append(columns[offsetColumn], record.Offset)
	columnar.Append(columns[timestampColumn], record.Timestamp.UnixMicro())
	columnar.Append(columns[timestampTypeColumn], int32(record.Attrs.TimestampType()))
	if len(columns) > headersColumn {
		appendHeaders(columns[headersColumn], record.Headers)
	}
	batch.Rows++
}

func appendBytes(v *columnar.Vector, value []byte) {
	if value == nil {
		v.AppendNull()
	} else {
		v.AppendBytes(value)
	}
}

// appendHeaders adds NULL for a record that has none, as Spark does.
func appendHeaders(list *columnar.Vector, headers []kgo.RecordHeader) {
	if len(headers) == 0 {
		list.AppendNull()
		return
	}
	pair := list.Type.Elem
	value := columnar.Value{Type: list.Type}
	for _, header := range headers {
		content := columnar.Value{Type: pair.Fields[1].Type, Null: header.Value == nil, Text: string(header.Value)}
		value.Elems = append(value.Elems, columnar.Value{Type: pair, Elems: []columnar.Value{columnar.StringValue(header.Key), content}})
	}
	list.AppendValue(value)
}
