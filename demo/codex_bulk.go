package demo

import (
	"math/rand/v2"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// GenerateCodex fills a data dir of Codex's with options.Sessions made-up sessions, of about options.Bytes in all.
// With the same options, they are in the same projects as those of Generate.
func GenerateCodex(dataDir string, options Options) error {
	random := rand.New(rand.NewPCG(options.Seed, 2))
	projects := inventProjects(random, options)
	sizes := sessionSizes(random, options)

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, start := range sessionStarts(random, projects, options) {
		group.Go(func() error {
			for _, r := range inventRollouts(NewRollout(start.seed, start.dir, start.at), sizes[i]) {
				if err := r.Write(dataDir); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// inventRollouts returns the files of one session. Some sessions have a subagent, and some were rewound.
func inventRollouts(first *Rollout, size int) []*Rollout {
	fake := newFaker(first.random)
	rollouts := []*Rollout{first.Prompt(fake.title()).Reply(fake.prose(200))}
	if fake.oneIn(5) {
		agent := first.Subagent(fake.prose(300))
		inventCodexTurns(agent, fake, size/10)
		size -= agent.Size()
		rollouts = append(rollouts, agent)
	}
	if !fake.oneIn(10) {
		inventCodexTurns(first, fake, size)
		return rollouts
	}
	inventCodexTurns(first, fake, size/2)
	segment := first.Segment()
	first.Prompt(fake.prose(150)).Reply(fake.prose(300))
	segment.Now = first.Now
	inventCodexTurns(segment, fake, size-first.Size())
	return append(rollouts, segment)
}

func inventCodexTurns(r *Rollout, fake *faker, size int) {
	for r.Size() < size {
		r.Prompt(fake.prose(150))
		for steps := 2 + r.random.IntN(24); steps > 0 && r.Size() < size; steps-- {
			if fake.oneIn(3) {
				r.Think(fake.prose(250))
			}
			switch r.random.IntN(10) {
			case 0, 1, 2, 3:
				r.Command("cat "+fake.filePath(), fake.code(2600))
			case 4, 5:
				r.Edit(fake.filePath(), fake.code(200), fake.code(350))
			default:
				r.Command("go test ./"+fake.identifier(), fake.output(900))
			}
		}
		r.Reply(fake.prose(500))
	}
}
