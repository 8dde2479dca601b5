// Command manual writes the man pages and the shells' completions into a folder, for a release.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"ccs/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	root, man, completions := cli.Commands(), filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root.DisableAutoGenTag = true
	if err := errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "ccs", Manual: "ccs manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "ccs.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_ccs")),
		root.GenFishCompletionFile(filepath.Join(completions, "ccs.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "ccs.ps1")),
	); err != nil {
		log.Fatal(err)
	}
}
