package ui

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gosql/gosql/rdd"
)

// The history's bounds. What is running is kept past them.
const (
	maxQueries = 200
	maxJobs    = 500
	maxStages  = 1000
	maxTasks   = 100_000
	// Of one stage, the first attempts are kept, and then some more that fail.
	maxStageTasks    = 2000
	maxStageFailures = 100
	maxSteps         = 40
)

// A history is what the events have told. Its mutex guards all that it refers to.
type history struct {
	cluster *rdd.Context
	started time.Time

	mu      sync.Mutex
	queries recent[*query]
	jobs    recent[*job]
	stages  recent[*stage]
	// keptTasks counts the tasks that stages keep.
	keptTasks int
	attempts  map[attemptKey]*task
	// writers has the stage that last wrote each shuffle.
	writers map[int]int
	// active has the running queries by the group of their jobs.
	active map[int64]*query
	// cores are the driver's own.
	cores []core

	lastQuery int
	spilled   int64
	total     tally
	ended     map[outcome]int64
}

type attemptKey struct {
	stage, partition, attempt int
}

// An outcome is how some kind of thing ended.
type outcome struct {
	kind   string
	status status
}

// A core is a lane that runs one task at a time. Go does not bind tasks to the processor's own cores.
type core struct {
	Busy         bool    `json:"busy"`
	Tasks        int64   `json:"tasks"`
	Milliseconds float64 `json:"taskMilliseconds"`
}

// recent holds things by ID, and knows in which order they ended.
type recent[T any] struct {
	byID  map[int]T
	ended []int
}

// dropOldest removes what ended first, and returns it.
func (r *recent[T]) dropOldest() T {
	oldest := r.byID[r.ended[0]]
	delete(r.byID, r.ended[0])
	r.ended = r.ended[1:]
	return oldest
}

func (r *recent[T]) end(id, limit int) {
	r.ended = append(r.ended, id)
	if len(r.ended) > limit {
		r.dropOldest()
	}
}

func newHistory(cluster *rdd.Context) *history {
	return &history{
		cluster:  cluster,
		started:  time.Now(),
		queries:  recent[*query]{byID: map[int]*query{}},
		jobs:     recent[*job]{byID: map[int]*job{}},
		stages:   recent[*stage]{byID: map[int]*stage{}},
		attempts: map[attemptKey]*task{},
		writers:  map[int]int{},
		active:   map[int64]*query{},
		cores:    make([]core, cluster.Cores()),
		spilled:  cluster.Usage().Spilled,
		ended:    map[outcome]int64{},
	}
}

// hear is an [rdd.Listener]. It ignores the jobs that began before it listened.
func (h *history) hear(e rdd.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	j, s := h.jobs.byID[e.Job], h.stages.byID[e.Stage]
	switch {
	case e.Kind == rdd.JobStart:
		h.startJob(e)
	case j == nil:
	case e.Kind == rdd.JobEnd:
		h.end("jobs", &j.span, e.Time, e.Err)
		h.jobs.end(j.ID, maxJobs)
	case e.Kind == rdd.StageStart:
		h.startStage(j, e)
	case e.Kind == rdd.StageEnd:
		h.endStage(s, e)
	case e.Kind == rdd.TaskStart:
		h.startTask(s, e)
	case e.Kind == rdd.TaskEnd:
		h.endTask(s, e)
	}
}

func (h *history) end(kind string, s *span, at time.Time, err error) {
	s.end(at, err)
	h.ended[outcome{kind, s.Status}]++
}

func (h *history) startJob(e rdd.Event) {
	j := &job{span: begin(e.Time), ID: e.Job, Name: newText(e.Name, maxText)}
	if q := h.active[e.Group]; q != nil {
		j.Query = q.ID
		q.Jobs = append(q.Jobs[max(0, len(q.Jobs)+1-maxJobs):], j.ID)
	}
	h.jobs.byID[j.ID] = j
}

func (h *history) startStage(j *job, e rdd.Event) {
	s := &stage{span: begin(e.Time), ID: e.Stage, Job: j.ID, job: j, writes: e.Writes}
	if len(e.Steps) > maxSteps {
		e.Steps = slices.Concat(e.Steps[:maxSteps/2], []string{"…"}, e.Steps[len(e.Steps)-maxSteps/2:])
	}
	for _, step := range e.Steps {
		s.Steps = append(s.Steps, newText(step, maxText))
	}
	for _, shuffle := range e.Reads {
		if writer, known := h.writers[shuffle]; known {
			s.Inputs = append(s.Inputs, writer)
		}
	}
	if e.Writes != 0 {
		h.writers[e.Writes] = s.ID
	}
	for _, t := range h.tallies(s) {
		t.Tasks += int64(e.Tasks)
	}
	j.Stages = append(j.Stages, s.ID)
	h.stages.byID[s.ID] = s
}

func (h *history) tallies(s *stage) [3]*tally {
	return [3]*tally{&s.tally, &s.job.tally, &h.total}
}

func (h *history) endStage(s *stage, e rdd.Event) {
	h.end("stages", &s.span, e.Time, e.Err)
	s.Median = s.median()
	h.stages.ended = append(h.stages.ended, s.ID)
	for len(h.stages.ended) > maxStages || h.keptTasks > maxTasks && len(h.stages.ended) > 1 {
		oldest := h.stages.dropOldest()
		h.keptTasks -= len(oldest.kept)
		oldest.kept = nil
		if h.writers[oldest.writes] == oldest.ID {
			delete(h.writers, oldest.writes)
		}
	}
}

func (s *stage) median() float64 {
	var times []float64
	for _, t := range s.kept {
		if t.Status == succeeded {
			times = append(times, t.End-t.Start)
		}
	}
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return (times[len(times)/2] + times[(len(times)-1)/2]) / 2
}

// takeCore returns the first lane of an executor, or of the driver, in which no task runs.
func (h *history) takeCore(executor string) int {
	if executor != "" {
		busy := map[int]bool{}
		for _, t := range h.attempts {
			if t.Executor == executor {
				busy[t.Core] = true
			}
		}
		free := 0
		for busy[free] {
			free++
		}
		return free
	}
	free := slices.IndexFunc(h.cores, func(c core) bool { return !c.Busy })
	if free < 0 { // a task that waits lends its slot
		free = len(h.cores)
		h.cores = append(h.cores, core{})
	}
	h.cores[free].Busy = true
	return free
}

func (h *history) startTask(s *stage, e rdd.Event) {
	t := &task{span: begin(e.Time), Partition: e.Partition, Attempt: e.Attempt, Executor: e.Executor, Core: h.takeCore(e.Executor)}
	h.attempts[attemptKey{e.Stage, e.Partition, e.Attempt}] = t
	if len(s.kept) < maxStageTasks {
		h.keep(s, t)
	}
	for _, sum := range h.tallies(s) {
		sum.Running++
	}
}

func (h *history) keep(s *stage, t *task) {
	s.kept = append(s.kept, t)
	h.keptTasks++
}

func (h *history) endTask(s *stage, e rdd.Event) {
	key := attemptKey{e.Stage, e.Partition, e.Attempt}
	t := h.attempts[key]
	delete(h.attempts, key)
	h.end("tasks", &t.span, e.Time, e.Err)
	t.ShuffleBytes = e.ShuffleBytes
	if t.Status == failed && s.failures < maxStageFailures && !slices.Contains(s.kept, t) {
		s.failures++
		h.keep(s, t)
	}
	if t.Status == succeeded {
		s.Slowest = max(s.Slowest, t.End-t.Start)
	}
	if t.Executor == "" {
		c := &h.cores[t.Core]
		c.Busy, c.Tasks, c.Milliseconds = false, c.Tasks+1, c.Milliseconds+t.End-t.Start
	}
	// Any task may push another's data to disk, so a spill counts for the stage whose task ends next.
	spilled := h.cluster.Usage().Spilled
	for _, sum := range h.tallies(s) {
		sum.add(t, spilled-h.spilled)
	}
	h.spilled = spilled
}

func (h *history) startQuery(ctx context.Context) (context.Context, Run) {
	description, _ := rdd.Description(ctx)
	ctx = rdd.WithDescription(ctx, cmp.Or(description, "query"))
	description, group := rdd.Description(ctx)
	q := &query{span: begin(time.Now()), Text: newText(description, maxQueryText), Rows: -1, history: h, group: group}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastQuery++
	q.ID = h.lastQuery
	h.queries.byID[q.ID], h.active[group] = q, q
	return ctx, q
}

// Planned implements [Run].
func (q *query) Planned(rules []string, operators func() []Operator) {
	q.history.mu.Lock()
	defer q.history.mu.Unlock()
	q.rules = rules
	q.measure = operators
	q.Planning = milliseconds(time.Now()) - q.Start
}

// End implements [Run].
func (q *query) End(err error) {
	now := time.Now()
	h := q.history
	var plan []operator
	if q.measure != nil {
		plan = served(q.measure())
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.end("queries", &q.span, now, err)
	q.measure, q.plan = nil, plan
	if err == nil && len(plan) > 0 {
		q.Rows = plan[0].Rows
	}
	delete(h.active, q.group)
	h.queries.end(q.ID, maxQueries)
}
