package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"ccs/sessions/claude"

	"golang.org/x/sync/errgroup"
)

// generateBulk adds made-up sessions whose sizes are log-normal, as real ones are.
func generateBulk(home claude.Home, o Options, count int) error {
	random := rand.New(rand.NewPCG(o.Seed, 2))
	names := newWriter(random)
	projects := make([]string, max(3, int(math.Sqrt(float64(count)))))
	for i := range projects {
		projects[i] = filepath.Join(o.Workspace, names.term()+"-"+names.term())
	}
	weights, total := make([]float64, count), 0.0
	for i := range weights {
		weights[i] = math.Exp(1.2 * random.NormFloat64())
		total += weights[i]
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// Sessions are built side by side, and written in order so that history.jsonl is the same every time.
	previous := &sync.WaitGroup{}
	for i, weight := range weights {
		age := time.Duration(float64(count-i) / float64(count) * float64(180*24*time.Hour))
		t := New(random.Uint64(), projects[int(float64(len(projects))*math.Pow(random.Float64(), 2))], o.Now.Add(-age-24*time.Hour))
		before, done := previous, &sync.WaitGroup{}
		done.Add(1)
		previous = done
		group.Go(func() error {
			defer done.Done()
			fill(home, t, int(weight/total*float64(o.Bytes)), o.LongLine)
			before.Wait()
			return t.Write(home)
		})
	}
	return group.Wait()
}

// boilerplate stands in for the client's own prompts, which are the same in every session.
var boilerplate = sync.OnceValue(func() string {
	w, text := newWriter(rand.New(rand.NewPCG(3, 3))), ""
	for len(text) < 12000 {
		text += w.prose(400) + "\n"
	}
	return quote(text)
})

// fill writes turns until the session has about size bytes.
func fill(home claude.Home, t *Transcript, size, longLine int) {
	w := newWriter(t.random)
	t.Branch = pick(t.random, []string{"main", "main", "fix/" + w.term(), "feature/" + w.term()})
	t.Model = pick(t.random, []string{t.Model, "claude-opus-4-5-20251101"})
	switch w.IntN(10) {
	case 0, 1, 2:
		t.Entrypoint, t.Version = "", "2.0.42"
	case 3:
		t.Entrypoint = "sdk-cli"
	}
	title := w.title()
	t.Meta("queue-operation", `"operation":"dequeue"`).Prompt(title + ". " + w.prose(120))
	if t.Entrypoint != "" && size > 60000 {
		t.Record("attachment", `"attachment":{"type":"prompt_snapshot","systemPrompt":[`+boilerplate()+"]}")
		t.Meta("api-request-shape", `"shape":{"system":[{"type":"text","text":`+boilerplate()+"}]}")
	}
	if t.Entrypoint == "" {
		t.Agent("Warmup", w.prose(200), func(*Transcript) {})
	}
	if longLine > 0 {
		t.Screenshot("Here is the capture.", strings.Repeat(t.noise(3<<10), longLine>>12))
	}
	for t.Size() < size {
		for steps := 2 + w.IntN(24); steps > 0 && t.Size() < size; steps-- {
			step(t, w)
		}
		switch roll := w.IntN(100); {
		case roll < 36 && size-t.Size() > 15000 && len(t.agents) < 40:
			t.Agent(w.prose(300), w.prose(600), func(agent *Transcript) {
				for range 1 + w.IntN(6) {
					step(agent, w)
				}
			})
		case roll > 92 && size-t.Size() > 60000:
			t.Screenshot(w.prose(60), t.noise(w.length(50000)))
		case roll >= 50 && roll < 54 && len(t.files) < 40:
			t.Persisted(home, "make "+w.term(), w.output(20000))
		}
		t.Reply(w.prose(500))
		if t.Entrypoint == "cli" {
			t.Title(title)
		}
		if t.Size() < size {
			t.Now = t.Now.Add(time.Duration(w.ExpFloat64() * float64(4*time.Minute)))
			t.Prompt(w.prose(150))
		}
	}
	t.Reply(w.prose(200))
	if t.Entrypoint == "" {
		t.Raw(fmt.Sprintf(`{"type":"summary","summary":%s,"leafUuid":%q}`+"\n", quote(title), t.parent))
	}
}

// step is one API message and its tool result.
func step(t *Transcript, w *writer) {
	if w.IntN(3) == 0 {
		t.Think(w.prose(250))
	}
	if w.IntN(3) == 0 {
		t.Reply(w.prose(100))
	}
	switch roll := w.IntN(10); {
	case roll < 3:
		t.Read(w.file(), w.code(2600))
	case roll < 6:
		t.Edit(w.file(), w.code(6000), w.code(200), w.code(350))
	default:
		t.Bash("go test ./"+w.name()+" -run "+w.name(), w.output(900))
	}
	if t.Entrypoint == "" {
		t.Record("progress", `"data":{"type":"bash_progress","fullOutput":`+quote(w.output(600))+"}")
	} else {
		t.Record("attachment", `"attachment":{"type":"diagnostics","content":`+quote(w.output(400))+"}")
	}
}
