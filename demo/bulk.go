package demo

import (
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

// bulkPeriod is the time over which the made-up sessions are spread. It ends a day before Options.Now.
const bulkPeriod = 180 * day

// generateBulk adds the made-up sessions.
func generateBulk(home claude.Home, options Options) error {
	random := rand.New(rand.NewPCG(options.Seed, 2))
	projects := inventProjects(random, options)
	sizes := sessionSizes(random, options)

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	// Sessions are built in parallel, but written in order, so that history.jsonl is the same every time.
	// written[i] is closed once session i is on disk.
	written := make([]chan struct{}, len(sizes))
	starts := sessionStarts(random, projects, options)
	for i, size := range sizes {
		written[i] = make(chan struct{})
		group.Go(func() error {
			defer close(written[i])
			t := starts[i].begin()
			switch fateOf(i, len(starts)) {
			case empty:
				inventEmptySession(t)
			case lost:
				inventLostSession(home, t)
			case continued:
				inventFirstTurn(t).ContinuedIn(starts[i+1].begin().ID)
			case successor:
				t.continueFrom(inventFirstTurn(starts[i-1].begin()))
				inventSession(home, t, size, options.LongLine)
			case ordinary:
				inventSession(home, t, size, options.LongLine)
			}
			if i > 0 {
				<-written[i-1]
			}
			return t.Write(home)
		})
	}
	return group.Wait()
}

// sessionStart is all that decides a made-up session, so its first records can be made again for its successor.
type sessionStart struct {
	seed uint64
	dir  string
	at   time.Time
}

func (s sessionStart) begin() *Transcript { return New(s.seed, s.dir, s.at) }

// sessionStarts spreads the sessions over the projects and over time, oldest first.
func sessionStarts(random *rand.Rand, projects []string, options Options) []sessionStart {
	starts := make([]sessionStart, options.Sessions)
	for i := range starts {
		seed := random.Uint64()
		// Squaring favours the first projects, since real work gathers in a few.
		project := projects[int(float64(len(projects))*math.Pow(random.Float64(), 2))]
		if fateOf(i, len(starts)) == successor {
			project = starts[i-1].dir
		}
		age := time.Duration(float64(len(starts)-i) / float64(len(starts)) * float64(bulkPeriod))
		starts[i] = sessionStart{seed: seed, dir: project, at: options.Now.Add(-age - day)}
	}
	return starts
}

// inventProjects returns the directories of the projects. Their number grows as the square root of the number of sessions.
func inventProjects(random *rand.Rand, options Options) []string {
	fake := newFaker(random)
	projects := make([]string, max(3, int(math.Sqrt(float64(options.Sessions)))))
	for i := range projects {
		projects[i] = filepath.Join(options.Workspace, fake.term()+"-"+fake.term())
	}
	return projects
}

// sessionSizes divides options.Bytes among the sessions. The sizes are log-normal, as those of real sessions are.
func sessionSizes(random *rand.Rand, options Options) []int {
	weights := make([]float64, options.Sessions)
	total := 0.0
	for i := range weights {
		if fateOf(i, len(weights)).hasBulk() {
			weights[i] = math.Exp(1.2 * random.NormFloat64())
		}
		total += weights[i]
	}
	sizes := make([]int, len(weights))
	for i, weight := range weights {
		sizes[i] = int(weight / total * float64(options.Bytes))
	}
	return sizes
}

// systemPrompt is a JSON string that stands in for the client's own prompts, which are the same in every session.
var systemPrompt = sync.OnceValue(func() string {
	fake := newFaker(rand.New(rand.NewPCG(3, 3)))
	text := ""
	for len(text) < 12000 {
		text += fake.prose(400) + "\n"
	}
	return quote(text)
})

// inventSession adds turns to t until it has about size bytes. If longLine is not zero, two lines have about that many bytes.
func inventSession(home claude.Home, t *Transcript, size, longLine int) {
	fake := newFaker(t.random)
	chooseClient(t, fake)
	title := fake.title()
	t.Meta("queue-operation", `"operation":"dequeue"`)
	addOpening(t, fake, title)
	if t.isFromOldClient() {
		t.Agent("Warmup", fake.prose(200), func(*Transcript) {})
	} else if size > 60000 {
		t.Record("attachment", `"attachment":{"type":"prompt_snapshot","systemPrompt":[`+systemPrompt()+"]}")
		t.Meta("api-request-shape", `"shape":{"system":[{"type":"text","text":`+systemPrompt()+"}]}")
	}
	if longLine > 0 {
		addLongLines(t, fake, longLine)
	}

	for t.Size() < size {
		for steps := 2 + t.random.IntN(24); steps > 0 && t.Size() < size; steps-- {
			addToolStep(t, fake)
			maybeInterject(t, fake)
		}
		maybeAddLargeStep(home, t, fake, size-t.Size())
		t.Reply(fake.prose(500))
		if t.Entrypoint == "cli" && t.Version != versionWithoutTitles {
			t.Title(title)
		}
		if t.Size() < size {
			pause := time.Duration(t.random.ExpFloat64() * float64(4*time.Minute))
			t.Now = t.Now.Add(pause)
			addNextPrompt(t, fake)
		}
	}

	t.Reply(fake.prose(200))
	addEnding(t, fake, title)
}

// versionWithoutTitles is a client that gave its sessions neither a title nor a caption.
const versionWithoutTitles = "2.1.37"

// chooseClient picks the session's branch, model and client.
// Three in ten are from an old client, two from one that wrote no titles, and one from print mode.
func chooseClient(t *Transcript, fake *faker) {
	t.Branch = pick(t.random, "main", "main", "fix/"+fake.term(), "feature/"+fake.term())
	t.Model = pick(t.random, t.Model, "claude-opus-4-5-20251101")
	switch t.random.IntN(10) {
	case 0, 1, 2:
		t.Entrypoint = ""
		t.Version = "2.0.42"
	case 3:
		t.Entrypoint = "sdk-cli"
	case 4, 5:
		t.Version = versionWithoutTitles
	}
}

// maybeAddLargeStep sometimes adds a subagent, a pasted image, or a long output that goes in a file of its own.
func maybeAddLargeStep(home claude.Home, t *Transcript, fake *faker, bytesLeft int) {
	const maxAgents, maxFiles = 40, 40
	switch percentile := t.random.IntN(100); {
	case percentile < 36 && bytesLeft > 15000 && len(t.agents) < maxAgents:
		t.Agent(fake.prose(300), fake.prose(600), func(agent *Transcript) {
			for range 1 + t.random.IntN(6) {
				addToolStep(agent, fake)
			}
		})
	case percentile > 92 && bytesLeft > 60000:
		t.Screenshot(fake.prose(60), t.randomBase64(fake.length(50000)))
	case percentile >= 50 && percentile < 54 && len(t.files) < maxFiles:
		t.Persisted(home, "make "+fake.term(), fake.output(20000))
	}
}

// addToolStep adds one message of the model that ends in a tool call, and the call's result.
func addToolStep(t *Transcript, fake *faker) {
	if fake.oneIn(3) {
		t.Think(fake.prose(250))
	}
	if fake.oneIn(3) {
		t.Reply(fake.prose(100))
	}
	switch t.random.IntN(10) {
	case 0, 1, 2:
		t.readNumbered(fake.filePath(), fake.code(2200))
	case 3, 4, 5:
		t.Edit(fake.filePath(), fake.code(6000), fake.code(200), fake.code(350))
	case 6:
		t.Bash("git log --oneline", fake.commits(90))
	default:
		t.Bash("go test ./"+fake.identifier()+" -run "+fake.identifier(), fake.output(900))
	}
	if t.isFromOldClient() || t.Version == versionWithoutTitles {
		t.Progress(fake.output(600))
	} else {
		t.Record("attachment", `"attachment":{"type":"diagnostics","content":`+quote(fake.output(400))+"}")
	}
}

// addLongLines adds an image, which readers pass over, and a tool's output, which they have to work through.
func addLongLines(t *Transcript, fake *faker, size int) {
	chunk := t.randomBase64(3 << 10)
	t.Screenshot("Here is the capture.", strings.Repeat(chunk, size/len(chunk)))

	var log strings.Builder
	for log.Len() < size {
		log.WriteString(fake.output(4000))
	}
	call := t.Call("Bash", `{"command":"cat server.log"}`)
	t.Result(call, log.String(), `{"interrupted":false}`, false)
}
