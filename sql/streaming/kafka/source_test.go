package kafka_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

var fromStart = []string{"subscribe", "in", "startingOffsets", "earliest"}

func TestColumnsAreSparks(t *testing.T) {
	f := newFixture(t)
	at := time.Date(2024, 5, 1, 12, 0, 0, 5e6, time.UTC)
	f.must(f.client.ProduceSync(t.Context(),
		&kgo.Record{Topic: "in", Partition: 1, Key: []byte("k"), Value: []byte{}, Timestamp: at, Headers: []kgo.RecordHeader{{Key: "h", Value: []byte("v")}, {Key: "n"}}},
		&kgo.Record{Topic: "in", Partition: 1, Timestamp: at}).FirstErr())
	got := f.drain(f.read(append(fromStart, "includeHeaders", "true")...), "to_json(struct(*))")
	want := `{"key":"aw==","value":"","topic":"in","partition":1,"offset":0,"timestamp":"2024-05-01T12:00:00.005Z","timestampType":0,` +
		`"headers":[{"key":"h","value":"dg=="},{"key":"n"}]} ` +
		`{"topic":"in","partition":1,"offset":1,"timestamp":"2024-05-01T12:00:00.005Z","timestampType":0}`
	if got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

func TestWhereAStreamStarts(t *testing.T) {
	f := newFixture(t)
	f.send("in", 0, "a b c")
	f.send("in", 1, "x y")
	f.anew().gives("a b c x y", fromStart...)
	f.anew().gives("c x y", "subscribe", "in", "startingOffsets", `{"in":{"0":2,"1":-2}}`)
	f.anew().gives("x y", "assign", `{"in":[1]}`, "startingOffsets", "EARLIEST")
	f.gives("", "subscribe", "in")
	f.send("in", 1, "z")
	f.gives("z", "subscribe", "in")
	f.gives("", fromStart...)
}

func TestBatchesShareTheLimit(t *testing.T) {
	f := newFixture(t)
	f.send("in", 0, "a b c d e f")
	f.send("in", 1, "x y z")
	f.gives("a b x | c d y | e f z", append(fromStart, "maxOffsetsPerTrigger", "3")...)
}

func TestNewPartitionsAndTopicsAreReadWhole(t *testing.T) {
	f := newFixture(t)
	f.gives("", "subscribePattern", "in.?")
	f.ask(&kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: "in", Count: 3}}})
	f.ask(&kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{{Topic: "in2", NumPartitions: 1, ReplicationFactor: 1}, {Topic: "bin", NumPartitions: 1, ReplicationFactor: 1}}})
	f.send("in", 2, "a")
	f.send("in2", 0, "b")
	f.send("bin", 0, "c")
	f.gives("a b", "subscribePattern", "in.?")
}

func TestFailedBatchComesAgainTheSame(t *testing.T) {
	f := newFixture(t)
	f.send("in", 0, "a b")
	broken := errors.New("broken")
	query, err := streaming.Write(f.read(fromStart...).SelectExpr("string(value)")).Checkpoint(f.checkpoint).
		ForEachBatch(t.Context(), func(context.Context, *sql.DataFrame, int64) error { return broken })
	f.must(err)
	if err := query.Wait(t.Context()); !errors.Is(err, broken) {
		t.Fatalf("the stream ended with %v", err)
	}
	f.send("in", 0, "c")
	f.gives("a b | c", fromStart...)
}

func TestLostRecordsStopTheStream(t *testing.T) {
	f := newFixture(t)
	lenient := append(fromStart, "failOnDataLoss", "false", "maxOffsetsPerTrigger", "2")
	f.gives("", fromStart...)
	f.send("in", 0, "a b c")
	f.ask(&kmsg.DeleteRecordsRequest{Topics: []kmsg.DeleteRecordsRequestTopic{{Topic: "in", Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: 2}}}}})
	f.fails("offsets 0 to 1 of partition 0 of in were deleted", fromStart...)
	f.gives("c", lenient...)
	f.ask(&kmsg.DeleteTopicsRequest{TopicNames: []string{"in"}, Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: new("in")}}})
	f.fails("partition 0 of in is gone", fromStart...)
	f.gives("", lenient...)
	f.ask(&kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{{Topic: "in", NumPartitions: 2, ReplicationFactor: 1}}})
	f.send("in", 0, "d")
	f.fails("now ends at offset 1, but was read up to 3", fromStart...)
	f.gives("", lenient...)
	f.send("in", 0, "e")
	f.gives("e", fromStart...)
}

func TestOnlyCommittedTransactionsAreRead(t *testing.T) {
	f := newFixture(t)
	producer := f.newClient(kgo.TransactionalID("writer"))
	for _, word := range []string{"kept", "aborted", "open"} {
		f.must(producer.BeginTransaction())
		f.must(producer.ProduceSync(t.Context(), &kgo.Record{Topic: "in", Value: []byte(word)}).FirstErr())
		if word != "open" {
			f.must(producer.EndTransaction(t.Context(), word == "kept"))
		}
	}
	f.anew().gives("aborted kept open", append(fromStart, "kafka.isolation.level", "read_uncommitted")...)
	f.gives("kept", fromStart...)
	f.must(producer.EndTransaction(t.Context(), kgo.TryCommit))
	f.gives("open", fromStart...)
}

func TestLongBacklogAndMovingLeaders(t *testing.T) {
	f := newFixture(t)
	const records = 140_000 // more than one task's
	f.send("in", 0, strings.Repeat("0123456789 ", records))
	var seen []int64
	writer := streaming.Write(f.read(fromStart...).GroupBy().Agg(sql.Expr("sum(offset + 1)"))).OutputMode(streaming.Complete).Checkpoint(f.checkpoint)
	query, err := writer.ForEachBatch(t.Context(), func(ctx context.Context, batch *sql.DataFrame, _ int64) (err error) {
		seen, err = sql.Collect[int64](ctx, batch)
		return err
	})
	f.must(err)
	f.must(query.CatchUp(t.Context()))
	f.must(f.brokers.MoveTopicPartition("in", 0, 1-f.brokers.LeaderFor("in", 0)))
	f.send("in", 0, "last")
	f.must(errors.Join(query.CatchUp(t.Context()), query.Stop()))
	if want := int64((records + 1) * (records + 2) / 2); len(seen) != 1 || seen[0] != want {
		t.Errorf("the offsets add up to %v, not %d", seen, want)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	f := newFixture(t)
	f.fails("in one way")
	f.fails("in one way", "subscribe", "in", "assign", `{"in":[0]}`)
	f.fails("there is no topic inn", "subscribe", "in, inn")
	f.anew().fails("there is no partition 5 of in", "assign", `{"in":[5]}`)
	f.fails("option assign", "assign", `{"in":[]}`)
	f.fails("subscribePattern", "subscribePattern", "(")
	f.fails("option startingOffsets", "subscribe", "in", "startingOffsets", "first")
	f.anew().fails("lacks partition 1 of in", "subscribe", "in", "startingOffsets", `{"in":{"0":0}}`)
	f.anew().fails("offset 9 of partition 1 of in", "subscribe", "in", "startingOffsets", `{"in":{"0":0,"1":9}}`)
	f.fails("maxOffsetsPerTrigger", "subscribe", "in", "maxOffsetsPerTrigger", "0")
	f.fails("kafka.group.id", "subscribe", "in", "kafka.group.id", "g")
	f.fails("password is not supported", "subscribe", "in", "password", password)
	f.brokers.Close()
	f.anew().fails("cannot reach a broker in Kafka at "+f.servers, "subscribe", "in")
}
