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

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run() error {
	o := demo.Options{Now: time.Now()}
	out := flag.String("out", "demo/claude-data", "the data dir to create")
	megabytes := flag.Int64("mb", 0, "the size of the made-up sessions in all (default: half a megabyte each)")
	longLine := flag.Int("line-mb", 0, "give each made-up session a line of this many megabytes")
	flag.IntVar(&o.Sessions, "sessions", 0, "how many made-up sessions to write, in place of the dozen written ones")
	workspace := flag.String("workspace", "", "the `dir` that the projects are in (default: code, in the data dir)")
	flag.Uint64Var(&o.Seed, "seed", 1, "the seed")
	flag.Parse()

	dir, err := filepath.Abs(*out)
	if err != nil {
		return err
	}
	if disk.Exists(dir) {
		return errors.New(dir + " already exists")
	}
	if o.Workspace, err = filepath.Abs(cmp.Or(*workspace, filepath.Join(dir, "code"))); err != nil {
		return err
	}
	o.Stories = o.Sessions == 0
	o.Bytes, o.LongLine = *megabytes*1e6, *longLine*1e6
	if o.Bytes == 0 {
		o.Bytes = int64(o.Sessions) * 500e3
	}
	if err := demo.Generate(claude.Home{Dir: dir}, o); err != nil {
		return err
	}
	fmt.Println(dir)
	return nil
}
