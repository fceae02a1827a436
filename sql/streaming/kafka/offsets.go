package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// The two ends of a partition, as the protocol and the option startingOffsets both spell them.
const (
	latest   = -1
	earliest = -2
)

// A partition is one of a topic.
type partition struct {
	Topic  string
	Number int32
}

func (p partition) String() string {
	return fmt.Sprintf("partition %d of %s", p.Number, p.Topic)
}

// offsets has the next offset of each partition. Its text is Spark's: {"topic":{"0":23,"1":5}}.
type offsets map[partition]int64

func parseOffsets(text string) (offsets, bool) {
	var topics map[string]map[int32]int64
	if err := json.Unmarshal([]byte(text), &topics); err != nil || topics == nil {
		return nil, false
	}
	all := offsets{}
	for topic, partitions := range topics {
		for number, offset := range partitions {
			all[partition{topic, number}] = offset
		}
	}
	return all, true
}

func storedOffsets(text connector.Offset) (offsets, error) {
	all, ok := parseOffsets(string(text))
	if !ok {
		return nil, text.Damaged("kafka")
	}
	return all, nil
}

func (o offsets) text() (connector.Offset, error) {
	topics := map[string]map[int32]int64{}
	for p, offset := range o {
		if topics[p.Topic] == nil {
			topics[p.Topic] = map[int32]int64{}
		}
		topics[p.Topic][p.Number] = offset
	}
	text, err := json.Marshal(topics)
	return connector.Offset(text), err
}

func (o offsets) partitions() []partition {
	return slices.SortedFunc(maps.Keys(o), func(a, b partition) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Number, b.Number))
	})
}

// limit moves the ends in o back, so that about most offsets lie between from and them. As in Spark,
// each partition gets its share by its backlog, and at least one.
func (o offsets) limit(from offsets, most int64) {
	var backlog int64
	for p, end := range o {
		backlog += max(0, end-from[p])
	}
	if backlog <= most {
		return
	}
	for p, end := range o {
		share := math.Floor(float64(end-from[p]) * float64(most) / float64(backlog))
		o[p] = min(end, from[p]+max(1, int64(share)))
	}
}

// listOffsets returns one end, latest or earliest, of each partition.
func listOffsets(ctx context.Context, client *kgo.Client, partitions []partition, end int64, isolation int8) (offsets, error) {
	found := offsets{}
	if len(partitions) == 0 {
		return found, nil
	}
	byTopic := map[string][]kmsg.ListOffsetsRequestTopicPartition{}
	for _, p := range partitions {
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition, asked.Timestamp = p.Number, end
		byTopic[p.Topic] = append(byTopic[p.Topic], asked)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel = isolation
	for topic, asked := range byTopic {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: topic, Partitions: asked})
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			p := partition{topic.Topic, answer.Partition}
			if err := kerr.ErrorForCode(answer.ErrorCode); err != nil {
				return nil, fmt.Errorf("%s: %w", p, err)
			}
			found[p] = answer.Offset
		}
	}
	for _, p := range partitions {
		if offset, told := found[p]; !told || offset < 0 {
			return nil, fmt.Errorf("%s: %w", p, kerr.OffsetNotAvailable)
		}
	}
	return found, nil
}
