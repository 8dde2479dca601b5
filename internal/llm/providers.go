package llm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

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
