package ui

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/rdd"
)

type fixedSession struct{}

func (fixedSession) Settings() map[string]string {
	return map[string]string{"fs.s3a.secret.key": "hunter2", "my.url": "postgres://ann:hunter2@db/shop", "my.colour": "teal"}
}

func (fixedSession) Cached() []Cached { return nil }

func (fixedSession) Streams() []Stream {
	const place = "<b>s3://ann:hunter2@shop/in"
	return []Stream{{
		Name: place, State: "failed", Err: errors.New(place), Sink: place, Checkpoint: place,
		Recent: []MicroBatch{{ID: 7, LateRows: 2}}, Sources: []StreamSource{{Name: place, From: place, To: place}},
	}}
}

func start(t *testing.T) (*rdd.Context, *Server) {
	t.Helper()
	cluster, err := rdd.NewContext(rdd.Config{Master: "local[2]"})
	if err != nil {
		t.Fatal(err)
	}
	s, err := StartSession(cluster, ":0", fixedSession{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(s.Close(), cluster.Close()); err != nil {
			t.Error(err)
		}
	})
	return cluster, s
}

func (s *Server) request(t *testing.T, method, host, path string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+s.listener.Addr().String()+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(body)
}

func (s *Server) get(t *testing.T, path string) string {
	t.Helper()
	code, body := s.request(t, http.MethodGet, "", path+"?token="+s.token)
	if code != http.StatusOK {
		t.Fatalf("%s: %d %s", path, code, body)
	}
	return body
}

func decode[T any](t *testing.T, s *Server, path string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(s.get(t, path)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func numbers(cluster *rdd.Context, partitions int) *rdd.RDD[int] {
	return rdd.New(cluster, "Numbers", partitions, func(_ *rdd.Task, partition int, emit func(int) error) error { return emit(partition) })
}

func run(ctx context.Context, r *rdd.RDD[int], check func(*rdd.Task) error) error {
	_, err := rdd.RunJob(ctx, r, func(t *rdd.Task, in rdd.Input[int]) (int, error) {
		return 0, errors.Join(check(t), in(func(int) error { return nil }))
	})
	return err
}

func TestGuards(t *testing.T) {
	_, s := start(t)
	if !strings.HasPrefix(s.URL(), "http://127.0.0.1:") {
		t.Errorf("the server is at %s", s.URL())
	}
	for _, path := range []string{"/", "/assets/app.js", "/api/jobs", "/api/environment", "/metrics"} {
		for _, c := range []struct {
			method, host, token string
			want                int
		}{
			{"GET", "", s.token, http.StatusOK},
			{"GET", "localhost:9000", s.token, http.StatusOK},
			{"GET", "", "", http.StatusUnauthorized},
			{"GET", "", s.token[1:], http.StatusUnauthorized},
			{"GET", "other.example", s.token, http.StatusForbidden},
			{"GET", "127.0.0.1.example:" + s.port, s.token, http.StatusForbidden},
			{"POST", "", s.token, http.StatusMethodNotAllowed},
		} {
			if got, _ := s.request(t, c.method, c.host, path+"?token="+c.token); got != c.want {
				t.Errorf("%s with %+v: status %d", path, c, got)
			}
		}
	}
}

func TestDefaultAddressFindsAFreePort(t *testing.T) {
	cluster, taken := start(t)
	var ports []string
	for range 2 {
		s, err := Start(cluster, "")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = s.Close() })
		ports = append(ports, s.port)
	}
	if ports[0] == ports[1] {
		t.Errorf("the ports are %v", ports)
	}
	if _, err := Start(cluster, ":"+taken.port); err == nil {
		t.Error("a port that was named and is taken gave no error")
	}
}

func TestJobWithShuffleRetryAndCache(t *testing.T) {
	cluster, s := start(t)
	cached := numbers(cluster, 3).Cache()
	shuffled := rdd.Shuffle(cached, "Spread", 2, func(_ *rdd.Task, in rdd.Input[int]) ([]int, error) {
		return []int{1, 2}, in(func(int) error { return nil })
	})
	err := run(t.Context(), shuffled, func(t *rdd.Task) error {
		if t.Partition() == 1 && t.Attempt() == 0 {
			return errors.New("a hiccup")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	job := decode[struct {
		tally
		Status status
		Stages []struct {
			Steps    []string
			Inputs   []int
			Attempts []struct{ Error string }
		}
	}](t, s, "/api/jobs/1")
	if job.Status != succeeded || job.Tasks != 5 || job.Succeeded != 5 || job.Failed != 1 || job.Running != 0 || len(job.Stages) != 2 {
		t.Fatalf("the job is %+v", job)
	}
	last := job.Stages[1]
	if !slices.Equal(last.Inputs, []int{1}) || !slices.Equal(last.Steps, []string{"Spread"}) || !slices.Contains(last.Attempts, struct{ Error string }{"a hiccup"}) {
		t.Errorf("the last stage is %+v", last)
	}
	if kept := decode[[]Cached](t, s, "/api/storage"); len(kept) != 1 || kept[0].InMemory != 3 {
		t.Errorf("the storage is %+v", kept)
	}
	cached.Unpersist()
	if kept := s.get(t, "/api/storage"); kept != "[]" {
		t.Errorf("after Unpersist the storage is %s", kept)
	}
	if metrics := s.get(t, "/metrics"); !strings.Contains(metrics, "gosql_tasks_total{status=\"succeeded\"} 5\ngosql_tasks_total{status=\"failed\"} 1\n") {
		t.Errorf("the metrics are\n%s", metrics)
	}
}

func TestSecretsAreHiddenAndMarkupIsText(t *testing.T) {
	cluster, s := start(t)
	const text = "SELECT '<script>' FROM t WITH (password = 'hunter2')"
	ctx := rdd.WithDescription(t.Context(), text)
	ctx, query := s.StartQuery(ctx)
	query.Planned([]string{"Fold", "Fold"}, func() []Operator { return []Operator{{Name: "Scan", Detail: text}} })
	query.End(run(ctx, numbers(cluster, 1), func(*rdd.Task) error { return errors.New(text) }))
	for _, path := range []string{"jobs", "jobs/1", "stages", "stages/1", "queries", "queries/1", "streams", "environment"} {
		if body := s.get(t, "/api/"+path); strings.Contains(body, "hunter2") || strings.Contains(body, "<") || !strings.Contains(body, "***") {
			t.Errorf("%s is %s", path, body)
		}
	}
	got := decode[struct {
		Text  string
		Jobs  []struct{ Status status }
		Rules []ruleUse
	}](t, s, "/api/queries/1")
	if got.Text != strings.Replace(text, "hunter2", "***", 1) || len(got.Jobs) != 1 || got.Jobs[0].Status != failed || !slices.Equal(got.Rules, []ruleUse{{"Fold", 2}}) {
		t.Errorf("the query is %+v", got)
	}
}

func TestHistoryIsBounded(t *testing.T) {
	cluster, s := start(t)
	for i := range maxStages + 10 {
		ctx := rdd.WithDescription(t.Context(), "again")
		ctx, query := s.StartQuery(ctx)
		query.End(run(ctx, numbers(cluster, 1+i/(maxStages+9)*maxStageTasks), func(*rdd.Task) error { return nil }))
	}
	for path, want := range map[string]int{"jobs": maxJobs, "stages": maxStages, "queries": maxQueries} {
		if got := decode[[]struct{ ID int }](t, s, "/api/"+path); len(got) != want || got[0].ID != maxStages+10 {
			t.Errorf("%d %s are kept, the newest being %d", len(got), path, got[0].ID)
		}
	}
	if h := s.history; h.keptTasks != maxStages-1+maxStageTasks || len(h.attempts)+len(h.active) > 0 {
		t.Errorf("%d tasks, %d attempts and %d groups are kept", h.keptTasks, len(h.attempts), len(h.active))
	}
	if code, _ := s.request(t, http.MethodGet, "", "/api/jobs/1?token="+s.token); code != http.StatusNotFound {
		t.Errorf("the oldest job has the status %d", code)
	}
}
