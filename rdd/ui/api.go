package ui

import (
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strconv"

	"github.com/gosql/gosql/internal/redact"
)

// Each function here returns a copy, which is encoded after the history has been unlocked.

// copies returns those of the IDs that are still kept.
func copies[T any](r *recent[*T], ids []int) []T {
	all := []T{}
	for _, id := range ids {
		if kept := r.byID[id]; kept != nil {
			all = append(all, *kept)
		}
	}
	return all
}

// newestFirst lists all that r keeps.
func newestFirst[T any](h *history, r *recent[*T]) []T {
	h.mu.Lock()
	defer h.mu.Unlock()
	ids := slices.Sorted(maps.Keys(r.byID))
	slices.Reverse(ids)
	return copies(r, ids)
}

func (s *stage) withAttempts() stage {
	whole := *s
	for _, t := range s.kept {
		whole.Attempts = append(whole.Attempts, *t)
	}
	if s.Status == running {
		whole.Median = s.median()
	}
	return whole
}

func (h *history) stage(id int) (stage, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.stages.byID[id]; s != nil {
		return s.withAttempts(), true
	}
	return stage{}, false
}

type jobDetail struct {
	job
	Stages []stage `json:"stages"`
}

func (h *history) job(id int) (jobDetail, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	j := h.jobs.byID[id]
	if j == nil {
		return jobDetail{}, false
	}
	detail := jobDetail{*j, copies(&h.stages, j.Stages)}
	for i := range detail.Stages {
		detail.Stages[i] = detail.Stages[i].withAttempts()
	}
	return detail, true
}

type queryDetail struct {
	query
	Jobs  []job      `json:"jobs"`
	Plan  []operator `json:"plan"`
	Rules []ruleUse  `json:"rules"`
}

type ruleUse struct {
	Name  string `json:"name"`
	Times int    `json:"times"`
}

func (h *history) query(id int) (detail queryDetail, found bool) {
	h.mu.Lock()
	if q := h.queries.byID[id]; q != nil {
		detail = queryDetail{*q, copies(&h.jobs, q.Jobs), q.plan, []ruleUse{}}
		found = true
	}
	h.mu.Unlock()
	if detail.measure != nil {
		detail.Plan = served(detail.measure())
	}
	for _, rule := range detail.rules {
		at := slices.IndexFunc(detail.Rules, func(use ruleUse) bool { return use.Name == rule })
		if at < 0 {
			at = len(detail.Rules)
			detail.Rules = append(detail.Rules, ruleUse{Name: rule})
		}
		detail.Rules[at].Times++
	}
	return detail, found
}

func (s *Server) storage() []Cached {
	all := []Cached{}
	for _, p := range s.history.cluster.Persisted() {
		name := p.Name + " #" + strconv.Itoa(p.ID)
		all = append(all, Cached{name, p.Level.String(), p.Partitions, p.InMemory, p.OnDisk, -1, p.MemoryBytes})
	}
	if s.session != nil {
		all = append(all, s.session.Cached()...)
	}
	for i := range all {
		all[i].Name = redact.Text(all[i].Name)
	}
	return all
}

// An executor is the driver, with the slots and the tally of the whole application.
type executor struct {
	tally
	ID          string  `json:"id"`
	Start       float64 `json:"start"`
	Slots       int     `json:"slots"`
	Cores       []core  `json:"cores"`
	Reserved    int64   `json:"reservedBytes"`
	Limit       int64   `json:"limitBytes"`
	Heap        uint64  `json:"heapBytes"`
	Collections uint64  `json:"collections"`
}

func (h *history) executor() executor {
	usage := h.cluster.Usage()
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	h.mu.Lock()
	defer h.mu.Unlock()
	return executor{
		tally: h.total, ID: "driver", Start: milliseconds(h.started), Slots: h.cluster.Parallelism(), Cores: slices.Clone(h.cores),
		Reserved: usage.Reserved, Limit: usage.Limit, Heap: samples[0].Value.Uint64(), Collections: samples[1].Value.Uint64(),
	}
}

// A remoteExecutor is an [rdd.ExecutorStatus] as it is served.
type remoteExecutor struct {
	ID        string `json:"id"`
	Address   string `json:"address"`
	Slots     int    `json:"slots"`
	Limit     int64  `json:"limitBytes"`
	Running   int    `json:"runningTasks"`
	Succeeded int    `json:"succeededTasks"`
	Failed    int    `json:"failedTasks"`
	Alive     bool   `json:"alive"`
}

// executors lists the driver, and then the executors of a cluster.
func (h *history) executors() []any {
	all := []any{h.executor()}
	for _, e := range h.cluster.Executors() {
		all = append(all, remoteExecutor{e.ID, e.Address, e.Cores, e.Memory, e.Running, e.Finished, e.Failed, e.Alive})
	}
	return all
}

type environment struct {
	Name     string            `json:"name"`
	Runtime  map[string]string `json:"runtime"`
	Settings map[string]string `json:"settings"`
}

// environment leaves out the process's variables and arguments, where secrets have any name.
func (s *Server) environment() environment {
	cluster := s.history.cluster
	e := environment{
		Name:     cluster.AppName(),
		Settings: map[string]string{"spark.master": cluster.Master(), "spark.app.name": cluster.AppName()},
		Runtime: map[string]string{
			"Go":         runtime.Version(),
			"Platform":   runtime.GOOS + "/" + runtime.GOARCH,
			"Processors": strconv.Itoa(runtime.NumCPU()),
			"Process":    strconv.Itoa(os.Getpid()),
		},
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		e.Runtime["Program"] = info.Path + " " + info.Main.Version
	}
	if s.session != nil {
		for key, value := range s.session.Settings() {
			e.Settings[key] = redact.Setting(key, value)
		}
	}
	return e
}
