//go:build linux

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolArguments has what the rows send to any tool.
type toolArguments struct {
	All   bool   `json:"all"`
	Query string `json:"query,omitempty"`
	ID    string `json:"id,omitempty"`
}

// mcpRows compares each tool of a running `ccs mcp` with the command that gives the same information.
func (b *bench) mcpRows() {
	data := b.mainCorpus()
	b.runCCS(data, "index")
	newest := b.newestSession(data)

	ctx := context.Background()
	server := b.ccsCommand(data, "mcp")
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	connection := must(client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil))
	defer func() { check(connection.Close()) }()

	row := func(tool string, arguments toolArguments, command ...string) {
		arguments.All = true
		call := func() sample {
			started := time.Now()
			result := must(connection.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments}))
			wall := time.Since(started)
			if result.IsError {
				panic(fmt.Sprint(tool, ": ", result.Content[0]))
			}
			return sample{wall: wall, memory: peakMemorySoFar(server)}
		}
		b.timeRow("MCP: `"+tool+"`", call, b.ccsBaseline(data, command...), 2)
	}
	row("recent_sessions", toolArguments{}, "list")
	row("search_sessions", toolArguments{Query: "error"}, "search", "error")
	row("read_session", toolArguments{ID: newest.ID}, "show", newest.ID)
}
