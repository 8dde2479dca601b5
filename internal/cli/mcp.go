package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ccs/internal/mcp"
)

func (c *cli) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", Short: "Let an agent search and read earlier sessions, as an MCP server", Args: cobra.NoArgs,
		Long: "Serve the read-only tools search_sessions, read_session, recent_sessions and blame over MCP, on stdin and stdout.\n" +
			"An agent starts this command by itself. `ccs setup --mcp` registers it with Claude Code.",
	}
	cmd.RunE = c.run(func(ctx context.Context, _ []string) error {
		if c.inIsTerminal {
			c.note("%s", cmd.Long)
			return nil
		}
		return mcp.Serve(ctx, c.app, c.caller, version)
	})
	return cmd
}
