// Package llm asks a model one question, with no tools, through the claude CLI or else the Anthropic API.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"ccs/internal/redact"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// A provider that fails this often in a row is not tried again, so a batch does not wait on it each time.
const mostFailures = 3

const keyVariable = "ANTHROPIC_API_KEY"

// ErrNoModel reports that there is no provider to try.
var ErrNoModel = errors.New("no model is available: `claude` is not on PATH, and " + keyVariable + " is not set")

// Client tries its providers in order. It is safe for several goroutines.
type Client struct {
	providers []*provider
	timeout   time.Duration
}

type provider struct {
	name     string
	ask      func(ctx context.Context, instructions, material string) (string, error)
	failures atomic.Int32
}

// New finds the providers that there are.
func New(home claude.Home, model string, timeout time.Duration) *Client {
	c := &Client{timeout: timeout}
	if program, err := exec.LookPath("claude"); err == nil {
		c.providers = append(c.providers, &provider{name: "claude-cli", ask: cli{home, program, model}.ask})
	}
	if key := os.Getenv(keyVariable); key != "" {
		c.providers = append(c.providers, &provider{name: "anthropic-api", ask: api{key, FullName(model)}.ask})
	}
	return c
}

// SpendsKey reports whether calls can be billed to an API key. The CLI uses the key too, when it is set.
func SpendsKey() bool { return os.Getenv(keyVariable) != "" }

// Available reports whether there is a provider to try.
func (c *Client) Available() bool { return len(c.providers) > 0 }

// FullName turns one of the CLI's short names for a model into the API's.
func FullName(model string) string {
	if full, ok := map[string]string{"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6"}[strings.ToLower(model)]; ok {
		return full
	}
	return model
}

// AsRecord masks a text and wraps it, so that neither the client nor the model takes it for a command.
func AsRecord(material string) string {
	material = new(redact.Masker).Mask(text.Printable(material))
	return "<data>\n" + strings.ReplaceAll(material, "</data", "< /data") + "\n</data>"
}

// AsData is AsRecord for a prompt. There the client attaches the file that an @ names, so that becomes its full-width twin.
func AsData(material string) string { return strings.ReplaceAll(AsRecord(material), "@", "＠") }

// Ask returns the first answer that is JSON and passes the check, and the name of its provider.
func Ask[T any](ctx context.Context, c *Client, instructions, material string, check func(T) error) (answer T, from string, err error) {
	if !c.Available() {
		return answer, "", ErrNoModel
	}
	var failures []string
	for _, p := range c.providers {
		if p.failures.Load() >= mostFailures {
			failures = append(failures, p.name+": skipped after failing repeatedly")
			continue
		}
		var attempt T
		reply, err := p.askWithin(ctx, c.timeout, instructions, AsData(material))
		if err == nil {
			err = parse(reply, &attempt, check)
		}
		if ctx.Err() != nil {
			return answer, "", ctx.Err()
		}
		if err == nil {
			p.failures.Store(0)
			return attempt, p.name, nil
		}
		p.failures.Add(1)
		failures = append(failures, p.name+": "+text.OneLine(new(redact.Masker).Mask(err.Error()), 200))
	}
	return answer, "", errors.New(strings.Join(failures, "; "))
}

func (p *provider) askWithin(ctx context.Context, timeout time.Duration, instructions, material string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := p.ask(ctx, instructions, material)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "", fmt.Errorf("no answer within %s", timeout)
	}
	return reply, err
}

// parse allows for the fence, or the sentence, that models put around JSON.
func parse[T any](reply string, answer *T, check func(T) error) error {
	err := json.NewDecoder(strings.NewReader(reply[max(strings.IndexByte(reply, '{'), 0):])).Decode(answer)
	if err == nil {
		err = check(*answer)
	}
	if err != nil {
		return fmt.Errorf("a malformed answer: %w", err)
	}
	return nil
}
