package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// A subscription chooses partitions: by a pattern of topics, or else from the named topics.
type subscription struct {
	pattern *regexp.Regexp
	// topics has the assigned partitions of each topic, or nil for all that it has.
	topics map[string][]int32
}

func readSubscription(spec connector.SourceSpec) (s subscription, err error) {
	list := spec.Options.String("subscribe", "")
	pattern := spec.Options.String("subscribePattern", "")
	assigned := spec.Options.String("assign", "")
	if len(slices.DeleteFunc([]string{spec.Location, list, pattern, assigned}, func(way string) bool { return way == "" })) != 1 {
		return s, sqlerr.New(invalid, "name the topics in one way: as the location, or with subscribe, subscribePattern or assign")
	}
	switch {
	case pattern != "":
		if s.pattern, err = regexp.Compile("^(?:" + pattern + ")$"); err != nil {
			return s, sqlerr.New(invalid, "option subscribePattern is no regular expression: %w", err)
		}
		return s, nil
	case assigned != "":
		err := json.Unmarshal([]byte(assigned), &s.topics)
		if err != nil || slices.ContainsFunc(slices.Collect(maps.Values(s.topics)), func(numbers []int32) bool { return len(numbers) == 0 }) {
			spec.Options.Reject("assign", `JSON such as {"orders":[0,1]}`)
		}
	default:
		s.topics = map[string][]int32{}
		for _, topic := range splitList(cmp.Or(list, spec.Location)) {
			s.topics[topic] = nil
		}
	}
	if len(s.topics) == 0 && spec.Options.Err() == nil {
		return s, sqlerr.New(invalid, "no topic is named")
	}
	return s, spec.Options.Err()
}

// String is the same for subscriptions that differ only in order.
func (s subscription) String() string {
	if s.pattern != nil {
		return s.pattern.String()
	}
	var names []string
	for _, topic := range slices.Sorted(maps.Keys(s.topics)) {
		if numbers := s.topics[topic]; numbers != nil {
			topic += fmt.Sprint(slices.Sorted(slices.Values(numbers)))
		}
		names = append(names, topic)
	}
	return strings.Join(names, ",")
}

// list returns the partitions that there are now. It makes no topic.
func (s subscription) list(ctx context.Context, client *kgo.Client) ([]partition, error) {
	request := kmsg.NewPtrMetadataRequest()
	for topic := range s.topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	var found []partition
	for _, topic := range response.Topics {
		unknown := topic.Topic == nil || topic.ErrorCode == kerr.UnknownTopicOrPartition.Code
		if unknown || s.pattern != nil && (topic.IsInternal || !s.pattern.MatchString(*topic.Topic)) {
			continue
		}
		if err := kerr.ErrorForCode(topic.ErrorCode); err != nil {
			return nil, fmt.Errorf("%s: %w", *topic.Topic, err)
		}
		for _, p := range topic.Partitions {
			if assigned := s.topics[*topic.Topic]; assigned == nil || slices.Contains(assigned, p.Partition) {
				found = append(found, partition{*topic.Topic, p.Partition})
			}
		}
	}
	return found, nil
}

// checkFound refuses a topic or a partition that was named and is not there, which is likely a slip.
func (s subscription) checkFound(found []partition) error {
	for topic, numbers := range s.topics {
		if !slices.ContainsFunc(found, func(p partition) bool { return p.Topic == topic }) && numbers == nil {
			return sqlerr.New(failed, "there is no topic %s", topic).WithHint("Create it, or wait for it with subscribePattern.")
		}
		for _, number := range numbers {
			if p := (partition{topic, number}); !slices.Contains(found, p) {
				return sqlerr.New(failed, "there is no %s", p)
			}
		}
	}
	return nil
}
