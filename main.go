// Command ccs finds, resumes, moves and keeps Claude Code sessions.
package main

import (
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"time"

	"ccs/internal/cli"
	"ccs/internal/debuglog"
)

func main() {
	logging, err := debuglog.Start()
	if err != nil {
		fmt.Fprintf(os.Stderr, "ccs: %s is ignored: %s\n", debuglog.Variable, err)
	}
	if !logging {
		os.Exit(cli.Main())
	}

	logStart()
	started := time.Now()
	status := cli.Main()
	slog.Debug("exit", "status", status, "took", time.Since(started))
	os.Exit(status)
}

// logStart records which command runs, on what. The arguments are left out, since they can be titles or queries.
func logStart() {
	root := cli.Commands()
	command, _, _ := root.Find(os.Args[1:]) // An unknown command gives the root.
	slog.Debug("start",
		"command", command.CommandPath(),
		"version", root.Version,
		"go", runtime.Version(),
		"system", runtime.GOOS+"/"+runtime.GOARCH,
		"cores", runtime.NumCPU(),
	)
}
