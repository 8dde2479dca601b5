package demo

import (
	"math/rand/v2"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// GenerateGemini fills a data dir of Gemini CLI with made-up sessions. It has no use for the options Stories and LongLine.
func GenerateGemini(dataDir string, options Options) error {
	random := rand.New(rand.NewPCG(options.Seed, 7))
	projects := inventProjects(random, options)
	sizes := sessionSizes(random, options)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, start := range sessionStarts(random, projects, options) {
		group.Go(func() error {
			chat := NewGeminiChat(start.seed, start.dir, start.at)
			inventGeminiChat(chat, sizes[i])
			return chat.Write(dataDir)
		})
	}
	return group.Wait()
}

// inventGeminiChat adds turns until the session and its subagents have about size bytes.
func inventGeminiChat(c *GeminiChat, size int) {
	fake := newFaker(c.random)
	title := fake.title()
	for prompt := title; c.lines.Len() < size; prompt = fake.prose(200) {
		id := c.Prompt(prompt)
		for range 1 + c.random.IntN(8) {
			c.Step(inventGeminiStep(c.Dir, fake))
		}
		if fake.oneIn(12) {
			agent := c.Subagent(fake.prose(200), fake.prose(400))
			agent.Step(inventGeminiStep(c.Dir, fake)).Reply(fake.prose(400))
			size -= agent.lines.Len()
		}
		reply := fake.prose(600)
		c.Reply(reply)
		switch c.random.IntN(30) {
		case 0:
			c.RewindTo(id)
		case 1:
			c.Compress(fake.prose(2000), prompt, reply)
		}
	}
	if size > 0 && fake.oneIn(2) {
		c.Title(title)
	}
}

func inventGeminiStep(dir string, fake *faker) (step GeminiStep) {
	file := filepath.Join(dir, fake.filePath())
	switch fake.random.IntN(10) {
	case 0, 1, 2:
		step = GeminiStep{Tool: "read_file", Args: `{"file_path":` + quote(file) + "}", Output: fake.code(2600)}
	case 3, 4, 5:
		step = GeminiEdit(file, fake.code(6000), fake.code(200), fake.code(350))
	default:
		step = GeminiCommand("go test ./"+fake.identifier()+" -run "+fake.identifier(), fake.output(900))
	}
	if fake.oneIn(3) {
		step.Thought = fake.prose(250)
	}
	if fake.oneIn(3) {
		step.Text = fake.prose(100)
	}
	return step
}
