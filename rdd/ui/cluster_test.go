package ui

import (
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/cluster"
)

func TestMain(m *testing.M) {
	cluster.Init()
	m.Run()
}

func TestTasksNameTheirExecutors(t *testing.T) {
	c, err := rdd.NewContext(rdd.Config{Master: "local-cluster[2,1]"})
	if err != nil {
		t.Fatal(err)
	}
	s, err := Start(c, ":0")
	if err != nil {
		t.Fatal(err)
	}
	_, err = rdd.Map(rdd.Parallelize(c, []int{1, 2, 3, 4}, 4), strconv.Itoa).Collect(t.Context())
	executors := decode[[]remoteExecutor](t, s, "/api/executors")
	attempts := decode[struct{ Attempts []struct{ Executor string } }](t, s, "/api/stages/1").Attempts
	if err := errors.Join(err, s.Close(), c.Close()); err != nil {
		t.Fatal(err)
	}
	if len(executors) != 3 || executors[0].ID != "driver" || executors[1].Succeeded+executors[2].Succeeded != 4 || len(attempts) != 4 {
		t.Fatalf("the executors are %+v, and the tasks %+v", executors, attempts)
	}
	for _, attempt := range attempts {
		if !slices.ContainsFunc(executors, func(e remoteExecutor) bool { return e.Alive && e.ID == attempt.Executor }) {
			t.Errorf("a task ran on %q", attempt.Executor)
		}
	}
}
