package codex

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/uuid"
	"github.com/pelletier/go-toml/v2"

	"ccs/internal/disk"
	"ccs/internal/rawjson"
	"ccs/sessions"
)

func (agent) Program() sessions.Program {
	return sessions.Program{
		Command:         "codex",
		Provider:        "OpenAI",
		SkipPermissions: "--dangerously-bypass-approvals-and-sandbox",
		Variable:        homeVariable,
		Relinks:         true,
	}
}

// Resume names a new directory with -C, after which the client files the session under it for good.
func (agent) Resume(s *sessions.Session, dir string) (sessions.Resumption, error) {
	if hasOldestFormat(s) {
		return sessions.Resumption{}, errors.New("it has the format of Codex 0.29, which today's Codex does not read")
	}
	if strings.HasPrefix(s.ID, "-") {
		return sessions.Resumption{}, errors.New("its id is not one that Codex gives")
	}
	resumption := sessions.Resumption{Args: []string{"resume", s.ID}}
	if dir != s.Dir {
		resumption.Args = []string{"resume", "-C", dir, s.ID}
	}
	if IsArchived(s) {
		resumption.First = []string{"unarchive", s.ID}
	}
	return resumption, nil
}

// hasOldestFormat reports whether the first line of a session has no envelope around it.
func hasOldestFormat(s *sessions.Session) (isOldest bool) {
	if s.Source == nil {
		return false
	}
	transcript, err := s.Open()
	if err != nil {
		return false // The client reports a file that it cannot read.
	}
	defer transcript.Close()
	_ = sessions.Lines(transcript, 0, transcript.Size(), func(line sessions.Line) error {
		var first record
		first.each(line.Text, func() { isOldest = first.isBare })
		return sessions.ErrStop
	})
	return isOldest
}

func (agent) NewID() string { return uuid.Must(uuid.NewV7()).String() }

// Compose writes each message twice, as the client does: as a response item for the model, and as an event for the screen.
func (agent) Compose(dataDir string, conversation sessions.Carried) ([]sessions.NewFile, error) {
	provider, err := configuredProvider(dataDir)
	if err != nil {
		return nil, err
	}
	var lines strings.Builder
	at := rawjson.Quote(conversation.Timestamp())
	add := func(kind, members string) {
		lines.WriteString(`{"timestamp":` + at + `,"type":"` + kind + `","payload":{` + members + "}}\n")
	}
	add("session_meta", `"id":`+rawjson.Quote(conversation.ID)+`,"timestamp":`+at+`,"cwd":`+rawjson.Quote(conversation.Dir)+
		`,"originator":"ccs","cli_version":"0.0.0","source":"cli","model_provider":`+rawjson.Quote(provider))
	for _, exchange := range conversation.Exchanges {
		prompt := rawjson.Quote(exchange.Prompt)
		reply := rawjson.Quote(exchange.Reply)
		add("response_item", `"type":"message","role":"user","content":[{"type":"input_text","text":`+prompt+`}]`)
		add("event_msg", `"type":"user_message","message":`+prompt)
		add("response_item", `"type":"message","role":"assistant","content":[{"type":"output_text","text":`+reply+`}]`)
		add("event_msg", `"type":"agent_message","message":`+reply)
	}
	local := conversation.Time.Local()
	name := "rollout-" + local.Format("2006-01-02T15-04-05") + "-" + conversation.ID + ".jsonl"
	return []sessions.NewFile{{Name: path.Join(sessionsDir, local.Format("2006/01/02"), name), Content: lines.String()}}, nil
}

// configuredProvider is the model provider in the user's settings. The terminal app takes no input in a session that names another.
func configuredProvider(dataDir string) (string, error) {
	const largestConfig = 8 << 20
	type choice struct {
		Provider string `toml:"model_provider"`
	}
	var config struct {
		choice
		Profile  string            `toml:"profile"`
		Profiles map[string]choice `toml:"profiles"`
	}
	file := filepath.Join(dataDir, "config.toml")
	data, err := disk.ReadSmall(file, largestConfig)
	if err == nil {
		err = toml.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &config)
	}
	if err != nil && !disk.IsMissing(err) {
		return "", fmt.Errorf("reading the model provider from %s: %w", file, err)
	}
	return cmp.Or(config.Profiles[config.Profile].Provider, config.Provider, "openai"), nil
}
