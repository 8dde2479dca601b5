package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	defaultBaseURL = "https://api.anthropic.com"
	// apiVersion is the one that Claude Code sends, so every gateway that serves Claude Code accepts it.
	apiVersion = "2023-06-01"

	maxAnswerTokens  = 4096
	maxResponseBytes = 4 << 20
	maxAttempts      = 2
	// defaultRetryDelay applies when the server does not say how long to wait.
	defaultRetryDelay = 500 * time.Millisecond
)

// messagesAPI asks a model through Anthropic's Messages API, or through a gateway that speaks it.
type messagesAPI struct {
	url    string
	header http.Header
	model  string
}

type messagesRequest struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	System    string    `json:"system"`
	Messages  []message `json:"messages"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type messagesResponse struct {
	StopReason string `json:"stop_reason"`
	Content    []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"content"`
}

// newMessagesAPI takes the address, credentials and headers from the variables that Claude Code reads.
func newMessagesAPI(getenv func(string) string, model string) messagesAPI {
	header := http.Header{}
	header.Set("Content-Type", "application/json")
	header.Set("Anthropic-Version", apiVersion)
	if key := getenv(keyVariable); key != "" {
		header.Set("X-Api-Key", key)
	}
	if token := getenv(tokenVariable); token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	// As in Claude Code, a custom header replaces a standard one, and a line without a name is skipped.
	for line := range strings.Lines(getenv(headersVariable)) {
		name, value, found := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		if found && name != "" {
			header.Set(name, strings.TrimSpace(value))
		}
	}
	baseURL := cmp.Or(getenv(baseURLVariable), defaultBaseURL)
	return messagesAPI{
		url:    strings.TrimRight(baseURL, "/") + "/v1/messages",
		header: header,
		model:  resolveAlias(getenv, model),
	}
}

// ask sends the question, and sends it once more after a failure that may pass.
func (a messagesAPI) ask(ctx context.Context, instructions, material string) (string, error) {
	request, err := json.Marshal(messagesRequest{
		Model:     a.model,
		MaxTokens: maxAnswerTokens,
		System:    instructions,
		Messages:  []message{{Role: "user", Content: material}},
	})
	if err != nil {
		return "", err
	}
	for attempt := 1; ; attempt++ {
		response, err := a.post(ctx, request)
		if err == nil {
			return answerText(response)
		}
		delay, worthRetrying := retryDelay(err, time.Now())
		if !worthRetrying || attempt == maxAttempts || !hasTimeLeft(ctx, delay) {
			return "", err
		}
		slog.Debug("retrying the Messages API", "delay", delay, "error", err)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// statusError is a response whose status is not a success.
type statusError struct {
	status int
	header http.Header
	body   []byte
}

func (e *statusError) Error() string { return fmt.Sprintf("status %d: %s", e.status, e.body) }

// post makes one request, and returns the body of a successful response.
func (a messagesAPI) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = a.header.Clone()
	// Following a redirect would hand the key and the text to an address that the user did not choose.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	slog.Debug("the Messages API responded", "status", response.StatusCode)
	content, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, &statusError{status: response.StatusCode, header: response.Header, body: content}
	}
	return content, err
}

// answerText returns the text of a response. An answer that the model did not finish is an error, even if it would parse.
func answerText(body []byte) (string, error) {
	var response messagesResponse
	if err := json.Unmarshal(body, &response); err != nil {
		return "", fmt.Errorf("the response is not from a Messages API: %w", err)
	}
	switch response.StopReason {
	case "end_turn", "stop_sequence", "": // Some gateways give no reason.
	case "max_tokens":
		return "", fmt.Errorf("the answer was cut off at %d tokens", maxAnswerTokens)
	case "refusal":
		return "", errors.New("the model declined to answer")
	default:
		return "", fmt.Errorf("the model stopped early: %s", response.StopReason)
	}
	var answer strings.Builder
	for _, block := range response.Content {
		if block.Type == "text" {
			answer.WriteString(block.Text)
		}
	}
	return answer.String(), nil
}

// retryDelay says whether a failed request is worth sending again, and how long to wait first.
func retryDelay(failure error, now time.Time) (delay time.Duration, worthRetrying bool) {
	// The random part keeps the calls of a batch from all coming back at once.
	delay = defaultRetryDelay - rand.N(defaultRetryDelay/4)
	response, responded := errors.AsType[*statusError](failure)
	if !responded {
		return delay, true
	}
	if requested, found := response.requestedDelay(now); found {
		delay = max(requested, 0)
	}
	return delay, response.isTemporary()
}

// isTemporary reports whether the same request may succeed later. The server's own verdict counts before the status.
func (e *statusError) isTemporary() bool {
	if verdict, err := strconv.ParseBool(e.header.Get("X-Should-Retry")); err == nil {
		return verdict
	}
	switch e.status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return e.status >= http.StatusInternalServerError
}

// requestedDelay reads how long the server asks to be left alone: in milliseconds, in seconds, or until a date.
func (e *statusError) requestedDelay(now time.Time) (delay time.Duration, found bool) {
	if delay, err := time.ParseDuration(e.header.Get("Retry-After-Ms") + "ms"); err == nil {
		return delay, true
	}
	retryAfter := e.header.Get("Retry-After")
	if delay, err := time.ParseDuration(retryAfter + "s"); err == nil {
		return delay, true
	}
	if date, err := http.ParseTime(retryAfter); err == nil {
		return date.Sub(now), true
	}
	return 0, false
}

// hasTimeLeft reports whether ctx will still be open after a delay.
func hasTimeLeft(ctx context.Context, delay time.Duration) bool {
	deadline, hasDeadline := ctx.Deadline()
	return ctx.Err() == nil && (!hasDeadline || time.Until(deadline) > delay)
}
