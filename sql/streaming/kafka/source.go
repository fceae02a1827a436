package kafka

import (
	"context"
	"crypto/rand"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// A source plans batches as ranges of offsets, which tasks then fetch. It joins no consumer group:
// the checkpoint alone says what has been read.
type source struct {
	reading
	subscription subscription
	// starting has the option startingOffsets if that is JSON, and startingEnd otherwise.
	starting    offsets
	startingEnd int64
	mostOffsets int64

	client *kgo.Client
	// frozen, unless it is nil, is where the stream stops.
	frozen offsets
}

func newInput(spec connector.SourceSpec) (*connector.Input, error) {
	options := spec.Options
	brokers, err := readAccess(spec.Statement, options)
	if err != nil {
		return nil, err
	}
	s := source{reading: reading{
		Access:      brokers,
		Headers:     options.Bool("includeHeaders", false),
		SkipLost:    !options.Bool("failOnDataLoss", true),
		Uncommitted: options.Choice("kafka.isolation.level", "", "read_committed", "read_uncommitted") == "read_uncommitted",
	}}
	if s.subscription, err = readSubscription(spec); err != nil {
		return nil, err
	}
	s.mostOffsets = options.Int("maxOffsetsPerTrigger", math.MaxInt64)
	if s.mostOffsets < 1 {
		options.Reject("maxOffsetsPerTrigger", "at least 1")
	}
	s.readStart(options)
	input := &connector.Input{Schema: sourceColumns(s.Headers), Name: "kafka " + s.subscription.String(), Open: s.open}
	return input, spec.RefuseSchema("kafka")
}

func (s *source) readStart(options *sources.Options) {
	switch text := strings.TrimSpace(options.String("startingOffsets", "latest")); strings.ToLower(text) {
	case "latest":
		s.startingEnd = latest
	case "earliest":
		s.startingEnd = earliest
	default:
		var ok bool
		s.starting, ok = parseOffsets(text)
		if !ok || slices.ContainsFunc(slices.Collect(maps.Values(s.starting)), func(offset int64) bool { return offset < earliest }) {
			options.Reject("startingOffsets", `earliest, latest, or JSON such as {"orders":{"0":23,"1":-2}}`)
		}
	}
}

// open returns a copy of s for one run.
func (s *source) open(context.Context) (connector.Source, error) {
	client, err := s.Access.dial()
	if err != nil {
		return nil, err
	}
	run := *s
	run.client = client
	run.Run = rand.Text()
	openClients.Store(run.Run, client)
	return &run, nil
}

func (s *source) Close() error {
	openClients.Delete(s.Run)
	s.client.Close()
	return nil
}

// ends returns one end of each partition that the subscription has now.
func (s *source) ends(ctx context.Context, end int64) (found offsets, err error) {
	err = s.Access.persist(ctx, func() error {
		partitions, err := s.subscription.list(ctx, s.client)
		if err == nil {
			found, err = listOffsets(ctx, s.client, partitions, end, s.isolation())
		}
		return err
	})
	return found, s.Access.failure(ctx, "list the offsets of "+s.subscription.String(), err)
}

func (s *source) Start(ctx context.Context, planned connector.Offset) (connector.Offset, error) {
	// This first request is not retried for long: a wrong address or login is reported at once.
	if err := s.client.Ping(ctx); err != nil {
		return "", s.Access.failure(ctx, "reach a broker", err)
	}
	if planned != "" {
		return planned, nil
	}
	start, err := s.ends(ctx, earliest)
	if err != nil {
		return "", err
	}
	if err := s.subscription.checkFound(start.partitions()); err != nil {
		return "", err
	}
	last, err := s.ends(ctx, latest)
	if err != nil {
		return "", err
	}
	for p := range s.starting {
		if _, read := start[p]; !read {
			return "", sqlerr.New(invalid, "option startingOffsets names %s, which the stream does not read", p)
		}
	}
	for _, p := range start.partitions() {
		wanted, named := s.starting[p]
		switch {
		case s.starting != nil && !named:
			return "", sqlerr.New(invalid, "option startingOffsets lacks %s", p).WithHint("Give -2 for its earliest offset, or -1 for its latest.")
		case wanted == latest || s.startingEnd == latest:
			start[p] = last[p]
		case wanted == earliest || s.startingEnd == earliest:
		case (wanted < start[p] || wanted > last[p]) && !s.SkipLost:
			return "", sqlerr.New(invalid, "option startingOffsets asks for offset %d of %s, which has %d to %d", wanted, p, start[p], last[p])
		default:
			start[p] = wanted
		}
	}
	return start.text()
}

func (s *source) Freeze(ctx context.Context) (err error) {
	s.frozen, err = s.ends(ctx, latest)
	return err
}

func (s *source) Next(ctx context.Context, text connector.Offset) (connector.Offset, error) {
	from, err := storedOffsets(text)
	if err != nil {
		return "", err
	}
	to := maps.Clone(s.frozen)
	if to == nil {
		if to, err = s.ends(ctx, latest); err != nil {
			return "", err
		}
	}
	for _, p := range from.partitions() {
		end, exists := to[p]
		switch {
		case !exists && !s.SkipLost:
			return "", lost("%s is gone", p)
		case !exists:
			to[p] = from[p]
		case end < from[p] && !s.SkipLost:
			return "", lost("%s now ends at offset %d, but was read up to %d", p, end, from[p])
		}
	}
	if s.SkipLost && s.mostOffsets < math.MaxInt64 && !maps.Equal(from, to) {
		// What has been deleted does not count against the limit.
		first, err := s.ends(ctx, earliest)
		if err != nil {
			return "", err
		}
		for p, offset := range first {
			from[p] = max(from[p], offset)
		}
	}
	to.limit(from, s.mostOffsets)
	return to.text()
}

func lost(format string, arguments ...any) error {
	return sqlerr.New(dataLoss, format, arguments...).WithHint("To go on without those records, set failOnDataLoss to false.")
}

// Rows reads a partition that is new since from, from its offset 0.
func (s *source) Rows(_ context.Context, fromText, toText connector.Offset) (sources.Relation, error) {
	from, err := storedOffsets(fromText)
	if err != nil {
		return nil, err
	}
	to, err := storedOffsets(toText)
	rows := &connector.Parts{Columns: sourceColumns(s.Headers)}
	for _, p := range to.partitions() {
		connector.CutRange(from[p], to[p], func(from, to int64) {
			rows.List = append(rows.List, stretch{Reading: &s.reading, Partition: p, From: from, To: to})
		})
	}
	return rows, err
}

func (s *source) Commit(context.Context, connector.Offset) error {
	return nil
}
