// Package llm asks a model one question, with no tools, through the claude CLI or else the Anthropic API.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

const (
	// A provider that fails this often in a row is not tried again, so a batch does not wait on it each time.
	maxFailures = 3
	// maxFailureLength is how much of a provider's error is shown.
	maxFailureLength = 200
)

// ErrNoModel reports that there is no provider to try.
var ErrNoModel = errors.New("no model is available: `claude` is not on PATH")

// Client tries its providers in order. It is safe for several goroutines.
type Client struct {
	providers []*provider
	timeout   time.Duration
	// whyNoAPI says why the API is not among the providers.
	whyNoAPI string
}

// provider is one way to reach a model.
type provider struct {
	name           string
	ask            func(ctx context.Context, instructions, material string) (string, error)
	failuresInARow atomic.Int32
}

// New finds the providers that this machine has. Each gets the timeout for each question.
func New(home claude.Home, model string, timeout time.Duration) *Client {
	c := &Client{timeout: timeout}
	if program, err := exec.LookPath("claude"); err == nil {
		cli := claudeCLI{home: home, program: program, model: model}
		c.providers = append(c.providers, &provider{name: "claude-cli", ask: cli.ask})
	}

	getenv := clientEnvironment(home)
	cloudVariable := cloudVariableInUse(getenv)
	switch {
	case cloudVariable != "":
		// Whoever chose a cloud provider may not be allowed to send their work anywhere else.
		c.whyNoAPI = "the Anthropic API is not used while " + cloudVariable + " is set"
	case !SpendsKey() || !hasCredentials(getenv):
		// A key that is only in the settings is not used, because a batch would spend it without asking.
		c.whyNoAPI = keyVariable + " is not set"
	default:
		api := newMessagesAPI(getenv, model)
		c.providers = append(c.providers, &provider{name: "anthropic-api", ask: api.ask})
	}
	return c
}

// Available reports whether there is a provider to try.
func (c *Client) Available() bool { return len(c.providers) > 0 }

// WrapAsData masks a text and wraps it, so that neither Claude Code nor the model takes it for a command.
func WrapAsData(material string) string {
	material = new(redact.Masker).Mask(text.Printable(material))
	return "<data>\n" + strings.ReplaceAll(material, "</data", "< /data") + "\n</data>"
}

// WrapForPrompt is WrapAsData for a prompt. In a prompt, Claude Code attaches the file that follows an @,
// so each @ becomes a full-width ＠.
func WrapForPrompt(material string) string {
	return strings.ReplaceAll(WrapAsData(material), "@", "＠")
}

// Ask returns the first answer that is JSON and passes the check, and the name of its provider.
func Ask[T any](ctx context.Context, c *Client, instructions, material string, check func(T) error) (answer T, from string, err error) {
	if !c.Available() {
		return answer, "", fmt.Errorf("%w, and %s", ErrNoModel, c.whyNoAPI)
	}
	var failures []string
	for _, p := range c.providers {
		if p.failuresInARow.Load() >= maxFailures {
			failures = append(failures, p.name+": skipped after failing repeatedly")
			continue
		}
		var decoded T
		reply, err := p.askWithin(ctx, c.timeout, instructions, WrapForPrompt(material))
		if err == nil {
			err = decodeReply(reply, &decoded, check)
		}
		if ctx.Err() != nil {
			return answer, "", ctx.Err()
		}
		if err == nil {
			p.failuresInARow.Store(0)
			return decoded, p.name, nil
		}
		slog.Debug("a model provider failed", "provider", p.name, "error", err)
		p.failuresInARow.Add(1)
		cause := new(redact.Masker).Mask(err.Error())
		failures = append(failures, p.name+": "+text.OneLine(cause, maxFailureLength))
	}
	return answer, "", errors.New(strings.Join(failures, "; "))
}

func (p *provider) askWithin(ctx context.Context, timeout time.Duration, instructions, material string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	started := time.Now()
	reply, err := p.ask(ctx, instructions, material)
	slog.Debug("asked a model", "provider", p.name, "took", time.Since(started), "timeout", timeout)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "", fmt.Errorf("no answer within %s", timeout)
	}
	return reply, err
}

// decodeReply reads the first JSON object in a reply, and checks it. Models often put a code fence or a sentence around it.
func decodeReply[T any](reply string, answer *T, check func(T) error) error {
	start := max(strings.IndexByte(reply, '{'), 0)
	err := json.NewDecoder(strings.NewReader(reply[start:])).Decode(answer)
	if err == nil {
		err = check(*answer)
	}
	if err != nil {
		return fmt.Errorf("a malformed answer: %w", err)
	}
	return nil
}
