package display

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/rdd"
)

const (
	// patience is how long a statement runs before it gets a progress bar.
	patience    = 300 * time.Millisecond
	redrawEvery = 100 * time.Millisecond
	barWidth    = 24
	clearLine   = "\r\x1b[K"
)

// A Progress is a bar of the tasks of the stages that are running. Later stages are planned only
// when earlier ones have ended, so there is no total to show.
type Progress struct {
	out    io.Writer
	screen Screen
	start  time.Time
	// Stop erases the bar, and may be called again.
	Stop func()

	mu                           sync.Mutex
	stages, running, done, tasks int
}

// ShowProgress draws on out what cluster does, from a moment later until the bar is stopped.
func ShowProgress(out io.Writer, screen Screen, cluster *rdd.Context) *Progress {
	p := &Progress{out: out, screen: screen, start: time.Now()}
	unregister := cluster.AddListener(p.hear)
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { p.draw(stop) })
	p.Stop = sync.OnceFunc(func() {
		unregister()
		close(stop)
		drawing.Wait()
	})
	return p
}

func (p *Progress) hear(e rdd.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case e.Kind == rdd.StageStart:
		if p.running == 0 {
			p.done, p.tasks = 0, 0
		}
		p.stages, p.running, p.tasks = p.stages+1, p.running+1, p.tasks+e.Tasks
	case e.Kind == rdd.StageEnd:
		p.running--
	case e.Kind == rdd.TaskEnd && e.Err == nil:
		p.done++
	}
}

// draw ignores a terminal that fails, as the result that follows will report that.
func (p *Progress) draw(stop <-chan struct{}) {
	for wait := patience; ; wait = redrawEvery {
		select {
		case <-time.After(wait):
			_, _ = io.WriteString(p.out, clearLine+p.line())
		case <-stop:
			if wait != patience {
				_, _ = io.WriteString(p.out, clearLine)
			}
			return
		}
	}
}

func (p *Progress) line() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	width := min(barWidth, p.screen.Width/3)
	filled, label := 0, " planning"
	if p.tasks > 0 {
		filled, label = min(width, width*p.done/p.tasks), fmt.Sprintf(" stage %d · %d/%d tasks", p.stages, p.done, p.tasks)
	}
	label += fmt.Sprintf(" · %.1f s", time.Since(p.start).Seconds())
	label = strings.TrimRight(pad(label, max(1, p.screen.Width-width-1), false), " ")
	return p.screen.Paint(Cyan, strings.Repeat("█", filled)) + p.screen.Paint(Dim, strings.Repeat("░", width-filled)+label)
}
