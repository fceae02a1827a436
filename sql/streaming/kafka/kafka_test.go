package kafka_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
	_ "github.com/gosql/gosql/sql/streaming/kafka"
)

func TestMain(m *testing.M) {
	cluster.Init()
	m.Run()
}

// A fixture is a fake cluster with the topics in and out, of two partitions each, and a session.
type fixture struct {
	*testing.T
	brokers    *kfake.Cluster
	servers    string
	client     *kgo.Client
	session    *sql.Session
	checkpoint string
}

func newFixture(t *testing.T, options ...kfake.Opt) *fixture {
	f := &fixture{T: t, checkpoint: t.TempDir()}
	var err error
	f.brokers, err = kfake.NewCluster(append(options, kfake.NumBrokers(2), kfake.SeedTopics(2, "in", "out"))...)
	f.must(err)
	t.Cleanup(f.brokers.Close)
	f.servers = f.brokers.ListenAddrs()[0]
	f.client = f.newClient()
	f.runOn("local[2]")
	return f
}

// runOn gives the fixture a new session.
func (f *fixture) runOn(master string) {
	session, err := sql.NewSession(sql.WithMaster(master), sql.WithWarehouse(f.TempDir()), sql.WithConfig("spark.sql.session.timeZone", "UTC"))
	f.must(err)
	f.Cleanup(func() { f.must(session.Close()) })
	f.session = session
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) newClient(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(f.servers), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	f.must(err)
	f.Cleanup(client.Close)
	return client
}

// send writes each word as a record, with a client that knows the partitions as they are now.
func (f *fixture) send(topic string, partition int32, words string) {
	f.Helper()
	var records []*kgo.Record
	for _, word := range strings.Fields(words) {
		records = append(records, &kgo.Record{Topic: topic, Partition: partition, Value: []byte(word)})
	}
	f.must(f.newClient().ProduceSync(f.Context(), records...).FirstErr())
}

func (f *fixture) ask(request kmsg.Request) {
	f.Helper()
	_, err := f.client.Request(f.Context(), request)
	f.must(err)
}

// read takes options as names and values in turn.
func (f *fixture) read(options ...string) *sql.DataFrame {
	reader := streaming.Read(f.session).Format("kafka").Option("kafka.bootstrap.servers", f.servers)
	for pair := range slices.Chunk(options, 2) {
		reader = reader.Option(pair[0], pair[1])
	}
	return reader.Load()
}

// drain returns the sorted values of an expression in each batch, with bars between batches, and then any error.
func (f *fixture) drain(rows *sql.DataFrame, expression string) string {
	var batches []string
	writer := streaming.Write(rows.SelectExpr("string(" + expression + ")")).Checkpoint(f.checkpoint).Trigger(streaming.AvailableNow())
	query, err := writer.ForEachBatch(f.Context(), func(ctx context.Context, batch *sql.DataFrame, _ int64) error {
		values, err := sql.Collect[string](ctx, batch)
		if err == nil {
			batches = append(batches, strings.Join(slices.Sorted(slices.Values(values)), " "))
		}
		return err
	})
	if err == nil {
		err = query.Wait(f.Context())
	}
	if err != nil {
		batches = append(batches, fmt.Sprint("error: ", err))
	}
	return strings.Join(batches, " | ")
}

func (f *fixture) gives(want string, options ...string) {
	f.Helper()
	if got := f.drain(f.read(options...), "value"); got != want {
		f.Errorf("with %q\n got %s\nwant %s", options, got, want)
	}
}

func (f *fixture) fails(want string, options ...string) {
	f.Helper()
	if got := f.drain(f.read(options...), "value"); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, want) || strings.Contains(got, password) {
		f.Errorf("with %q\n got %s\nwant an error with %s, and no password", options, got, want)
	}
}

// anew returns the fixture with an empty checkpoint.
func (f *fixture) anew() *fixture {
	other := *f
	other.checkpoint = f.TempDir()
	return &other
}
