// Command ccs finds, resumes, moves and keeps Claude Code sessions.
package main

import (
	"os"

	"ccs/internal/cli"
)

func main() { os.Exit(cli.Main()) }
