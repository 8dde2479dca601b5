package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"ccs/sessions"
)

// cli uses the user's own login.
type cli struct {
	home           sessions.Home
	program, model string
}

// Without these settings the call would run the client's cleanup, and send any file that the text names.
const cliSettings = `{"cleanupPeriodDays":36500,"disableAllHooks":true,"env":{"CLAUDE_CODE_DISABLE_ATTACHMENTS":"1"}}`

func (c cli) ask(ctx context.Context, instructions, material string) (string, error) {
	cmd := exec.CommandContext(ctx, c.program, "-p", "--safe-mode", "--no-session-persistence", "--tools", "", "--strict-mcp-config",
		"--disable-slash-commands", "--model", c.model, "--system-prompt", instructions, "--settings", cliSettings)
	// ccs's own folder is private, and has no project's settings in it.
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = c.home.Path(sessions.OwnDir), strings.NewReader(material), time.Second
	cmd.Env = append(slices.DeleteFunc(c.home.Environ(cmd.Dir), func(entry string) bool {
		return strings.HasPrefix(entry, "CLAUDECODE=") || strings.HasPrefix(entry, "CLAUDE_CODE_SESSION_ID=")
	}), "CLAUDE_CODE_MAX_RETRIES=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	output, err := cmd.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return "", errors.New(cmp.Or(strings.TrimSpace(string(output)), strings.TrimSpace(string(exit.Stderr)), err.Error()))
	}
	return string(output), err
}

type api struct{ key, model string }

func (a api) ask(ctx context.Context, instructions, material string) (string, error) {
	options := []option.RequestOption{option.WithoutEnvironmentDefaults(), option.WithoutOpenTelemetry(), option.WithAPIKey(a.key), option.WithMaxRetries(1)}
	if url := os.Getenv("ANTHROPIC_BASE_URL"); url != "" {
		options = append(options, option.WithBaseURL(url))
	}
	client := anthropic.NewClient(options...)
	message, err := client.Messages.New(ctx, anthropic.MessageNewParams{
		Model: a.model, MaxTokens: 4096, System: []anthropic.TextBlockParam{{Text: instructions}},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(material))},
	})
	if refusal := new(anthropic.Error); errors.As(err, &refusal) {
		return "", fmt.Errorf("status %d: %s", refusal.StatusCode, refusal.RawJSON())
	}
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, block := range message.Content {
		text.WriteString(block.Text)
	}
	return text.String(), nil
}
