package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"ccs/internal/fixture"
)

// reply is one response of the fake API. The zero value is a good answer.
type reply struct {
	status int
	header map[string]string
	body   string
	hangUp bool
}

func answerThatStops(reason string) string {
	const content = `[{"type":"thinking","thinking":"{}"},{"type":"text","text":"{\"word\":"},{"type":"text","text":"\"yes\"}"}]`
	return fmt.Sprintf(`{"stop_reason":%q,"content":%s}`, reason, content)
}

type receivedRequest struct {
	path   string
	header http.Header
	body   messagesRequest
}

// fakeAPI gives its replies in order, and good answers after them.
type fakeAPI struct {
	world   *fixture.World
	url     string
	replies []reply

	mutex    sync.Mutex
	received []receivedRequest
}

// startAPI starts a fake API, and points the environment at it. No claude is on PATH.
func startAPI(t *testing.T, replies ...reply) *fakeAPI {
	api := &fakeAPI{world: fixture.New(t), replies: replies}
	api.world.Home.ManagedDir = api.world.Dir("managed")
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	api.url = server.URL
	t.Setenv(baseURLVariable, server.URL)
	t.Setenv(keyVariable, "the-key")
	return api
}

func (a *fakeAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	request := receivedRequest{path: r.URL.Path, header: r.Header}
	if err := json.NewDecoder(r.Body).Decode(&request.body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var next reply
	if len(a.received) < len(a.replies) {
		next = a.replies[len(a.received)]
	}
	a.received = append(a.received, request)
	if next.hangUp {
		panic(http.ErrAbortHandler)
	}
	for name, value := range next.header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(next.status, http.StatusOK))
	fmt.Fprint(w, cmp.Or(next.body, answerThatStops("end_turn")))
}

func (a *fakeAPI) requests() []receivedRequest {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.received
}

// ask puts a question to a model, and fails unless the good answer comes back.
func (a *fakeAPI) ask(ctx context.Context, model string) error {
	type answer struct{ Word string }
	client := New(a.world.Home, model, time.Minute)
	_, _, err := Ask(ctx, client, "the instructions", "the material", func(got answer) error {
		if got.Word != "yes" {
			return fmt.Errorf("the word is %q", got.Word)
		}
		return nil
	})
	return err
}

func TestTheRequestHasTheQuestionAndTheKey(t *testing.T) {
	api := startAPI(t)
	t.Setenv(baseURLVariable, api.url+"/gateway/")
	fixture.Must(t, api.ask(t.Context(), "haiku"))
	request := api.requests()[0]
	fixture.Equal(t, request.path, "/gateway/v1/messages")
	fixture.Equal(t, request.header.Get("X-Api-Key"), "the-key")
	fixture.Equal(t, request.header.Get("Authorization"), "")
	fixture.Equal(t, request.header.Get("Anthropic-Version"), "2023-06-01")
	fixture.Equal(t, request.body.System, "the instructions")
	fixture.Equal(t, request.body.Messages[0], message{Role: "user", Content: "<data>\nthe material\n</data>"})
}

func TestATokenAndCustomHeadersAreSent(t *testing.T) {
	api := startAPI(t)
	t.Setenv(keyVariable, "")
	t.Setenv(tokenVariable, "the-token")
	t.Setenv(headersVariable, "X-One: a:b\r\nno header\nX-Two:c\nanthropic-version: mine")
	fixture.Equal(t, SpendsKey(), true)
	fixture.Must(t, api.ask(t.Context(), "haiku"))
	header := api.requests()[0].header
	fixture.Equal(t, header.Get("Authorization"), "Bearer the-token")
	fixture.Equal(t, len(header.Values("X-Api-Key")), 0)
	fixture.Equal(t, header.Get("X-One"), "a:b")
	fixture.Equal(t, header.Get("X-Two"), "c")
	fixture.Equal(t, header.Get("Anthropic-Version"), "mine")
}

func TestAGatewayInTheClientsSettingsIsUsed(t *testing.T) {
	api := startAPI(t)
	api.world.Write("settings.json", `{"env":{"ANTHROPIC_BASE_URL":"`+api.url+`/from-settings"}}`)
	fixture.Must(t, api.ask(t.Context(), "haiku"))
	fixture.Equal(t, api.requests()[0].path, "/from-settings/v1/messages")
}

func TestAliasesAreResolvedAsByTheClient(t *testing.T) {
	for alias, want := range map[string]string{
		"haiku":               "claude-haiku-5-5",
		"Sonnet":              "claude-sonnet-5-6",
		"sonnet[1m]":          "claude-sonnet-5-6",
		"opusplan":            "claude-sonnet-5-6",
		"opus":                "claude-opus-5-6",
		"best":                "claude-opus-5-6",
		"default":             "claude-opus-5-6",
		"fable":               "claude-fable-5-2",
		"claude-opus-4-6[1m]": "claude-opus-4-6",
		"My-Model":            "My-Model",
	} {
		api := startAPI(t)
		fixture.Must(t, api.ask(t.Context(), alias))
		fixture.Equal(t, api.requests()[0].body.Model, want)
	}
	for _, alias := range []string{"HAIKU", "SONNET", "OPUS", "FABLE"} {
		api := startAPI(t)
		t.Setenv("ANTHROPIC_DEFAULT_"+alias+"_MODEL", "pinned[1m]")
		fixture.Must(t, api.ask(t.Context(), alias))
		fixture.Equal(t, api.requests()[0].body.Model, "pinned")
	}
}

func TestAnUnfinishedAnswerIsAnErrorEvenIfItParses(t *testing.T) {
	for reason, want := range map[string]string{
		"max_tokens":                    "cut off at 4096 tokens",
		"refusal":                       "declined to answer",
		"model_context_window_exceeded": "stopped early: model_context_window_exceeded",
	} {
		api := startAPI(t, reply{body: answerThatStops(reason)})
		fixture.Fails(t, api.ask(t.Context(), "haiku"), want)
		fixture.Equal(t, len(api.requests()), 1)
	}
}

func TestOnlyATemporaryFailureIsRetried(t *testing.T) {
	atOnce := map[string]string{"Retry-After": "0"}
	overloaded := reply{status: 529, header: atOnce, body: "overloaded"}
	for name, test := range map[string]struct {
		replies  []reply
		requests int
		failure  string
	}{
		"a timeout":         {replies: []reply{{status: 408, header: atOnce}}, requests: 2},
		"a conflict":        {replies: []reply{{status: 409, header: atOnce}}, requests: 2},
		"a rate limit":      {replies: []reply{{status: 429, header: atOnce}}, requests: 2},
		"a lost connection": {replies: []reply{{hangUp: true}}, requests: 2},
		"overloaded once":   {replies: []reply{overloaded}, requests: 2},
		"overloaded twice":  {replies: []reply{overloaded, overloaded}, requests: 2, failure: "status 529: overloaded"},
		"a wrong key":       {replies: []reply{{status: 401, body: "wrong key"}}, requests: 1, failure: "status 401: wrong key"},
		"a web page":        {replies: []reply{{body: "<html>"}}, requests: 1, failure: "not from a Messages API"},
		"told to retry": {
			replies: []reply{{status: 400, header: map[string]string{"X-Should-Retry": "true"}}}, requests: 2,
		},
		"told not to retry": {
			replies: []reply{{status: 500, header: map[string]string{"X-Should-Retry": "false"}}}, requests: 1, failure: "status 500",
		},
		"told to wait past the timeout": {
			replies: []reply{{status: 429, header: map[string]string{"Retry-After": "3600"}}}, requests: 1, failure: "status 429",
		},
		"a redirect": {
			replies: []reply{{status: 307, header: map[string]string{"Location": "/elsewhere"}}}, requests: 1, failure: "status 307",
		},
	} {
		t.Run(name, func(t *testing.T) {
			api := startAPI(t, test.replies...)
			err := api.ask(t.Context(), "haiku")
			if test.failure == "" {
				fixture.Must(t, err)
			} else {
				fixture.Fails(t, err, test.failure)
			}
			fixture.Equal(t, len(api.requests()), test.requests)
		})
	}
}

func TestTheServerSetsTheRetryDelay(t *testing.T) {
	now := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		header http.Header
		want   time.Duration
	}{
		{header: http.Header{"Retry-After": {"7"}}, want: 7 * time.Second},
		{header: http.Header{"Retry-After": {"7"}, "Retry-After-Ms": {"250"}}, want: 250 * time.Millisecond},
		{header: http.Header{"Retry-After": {"Sat, 02 Jan 2027 12:00:30 GMT"}}, want: 30 * time.Second},
		{header: http.Header{"Retry-After": {"Sat, 02 Jan 2027 11:00:00 GMT"}}, want: 0},
	} {
		delay, worthRetrying := retryDelay(&statusError{status: http.StatusTooManyRequests, header: test.header}, now)
		fixture.Equal(t, worthRetrying, true)
		fixture.Equal(t, delay, test.want)
	}
}

func TestTheAPIIsNoFallbackForACloudProvider(t *testing.T) {
	for _, variable := range []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"} {
		settings := `{"env":{"` + variable + `":"true"}}`
		for _, place := range []string{"environment", "user settings", "managed settings"} {
			t.Run(variable+" in the "+place, func(t *testing.T) {
				api := startAPI(t)
				switch place {
				case "environment":
					t.Setenv(variable, "1")
				case "user settings":
					api.world.Write("settings.json", "\ufeff"+settings)
				case "managed settings":
					api.world.Write(filepath.Join(api.world.Home.ManagedDir, "managed-settings.json"), settings)
				}
				err := api.ask(t.Context(), "haiku")
				fixture.Fails(t, err, variable)
				fixture.Equal(t, errors.Is(err, ErrNoModel), true)
				fixture.Equal(t, len(api.requests()), 0)
			})
		}
	}

	api := startAPI(t)
	t.Setenv("CLAUDE_CODE_USE_BEDROCK", "0")
	fixture.Must(t, api.ask(t.Context(), "haiku"))
}
