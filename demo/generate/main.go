// Command generate writes a demo data dir. scripts/make-demo runs it.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ccs/demo"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

const megabyte = 1_000_000

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run() error {
	options := demo.Options{Now: time.Now()}
	out := flag.String("out", "demo/claude-data", "the data dir to create")
	megabytes := flag.Int64("mb", 0, "the size of the made-up sessions in all (default: half a megabyte each)")
	longLine := flag.Int("line-mb", 0, "give each made-up session an image and a text, each a line of this many megabytes")
	flag.IntVar(&options.Sessions, "sessions", 0, "how many made-up sessions to write, in place of the dozen written ones")
	workspace := flag.String("workspace", "", "the `dir` that the projects are in (default: code, in the data dir)")
	flag.Uint64Var(&options.Seed, "seed", 1, "the seed")
	agent := flag.String("agent", "claude", "whose data dir to write: claude or, with -sessions, codex or gemini")
	flag.Parse()

	dir, err := filepath.Abs(*out)
	if err != nil {
		return err
	}
	if disk.Exists(dir) {
		return errors.New(dir + " already exists")
	}
	options.Workspace, err = filepath.Abs(cmp.Or(*workspace, filepath.Join(dir, "code")))
	if err != nil {
		return err
	}
	options.Stories = options.Sessions == 0
	options.LongLine = *longLine * megabyte
	options.Bytes = *megabytes * megabyte
	if options.Bytes == 0 {
		options.Bytes = int64(options.Sessions) * megabyte / 2
	}
	if err := generate(*agent, dir, options); err != nil {
		return err
	}
	fmt.Println(dir)
	return nil
}

func generate(agent, dir string, options demo.Options) error {
	switch {
	case agent == "claude":
		return demo.Generate(claude.Home{Dir: dir}, options)
	case options.Sessions == 0:
		return errors.New("-agent needs -sessions")
	case agent == "codex":
		return demo.GenerateCodex(dir, options)
	case agent == "gemini":
		return demo.GenerateGemini(dir, options)
	}
	return fmt.Errorf("%q is not an agent", agent)
}
