// Command manual writes the man pages and the shells' completions into a folder, for a release.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"ccs/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	root := cli.Commands()
	root.DisableAutoGenTag = true
	if err := writeManPages(root, filepath.Join(os.Args[1], "man")); err != nil {
		log.Fatal(err)
	}
	if err := writeCompletions(root, filepath.Join(os.Args[1], "completions")); err != nil {
		log.Fatal(err)
	}
}

func writeManPages(root *cobra.Command, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "ccs", Manual: "ccs manual"}, dir)
}

func writeCompletions(root *cobra.Command, dir string) error {
	const withDescriptions = true
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := root.GenBashCompletionFileV2(filepath.Join(dir, "ccs.bash"), withDescriptions); err != nil {
		return err
	}
	if err := root.GenZshCompletionFile(filepath.Join(dir, "_ccs")); err != nil {
		return err
	}
	if err := root.GenFishCompletionFile(filepath.Join(dir, "ccs.fish"), withDescriptions); err != nil {
		return err
	}
	return root.GenPowerShellCompletionFileWithDesc(filepath.Join(dir, "ccs.ps1"))
}
