package llm

import (
	"bytes"
	"cmp"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// These variables mean the same to ccs as to Claude Code.
const (
	keyVariable     = "ANTHROPIC_API_KEY"
	tokenVariable   = "ANTHROPIC_AUTH_TOKEN"
	baseURLVariable = "ANTHROPIC_BASE_URL"
	headersVariable = "ANTHROPIC_CUSTOM_HEADERS"
)

// Each of these variables makes Claude Code use a cloud provider or a company's gateway, and not Anthropic's own API.
var cloudVariables = []string{
	"CLAUDE_CODE_USE_BEDROCK",
	"CLAUDE_CODE_USE_VERTEX",
	"CLAUDE_CODE_USE_FOUNDRY",
	"CLAUDE_CODE_USE_MANTLE",
	"CLAUDE_CODE_USE_ANTHROPIC_AWS",
	"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
	"CLAUDE_CODE_USE_GATEWAY",
}

const maxSettingsBytes = 16 << 20

// clientEnvironment returns a function that looks a variable up as Claude Code does: under "env" in the managed
// settings, then in the user's settings, and last in the environment.
func clientEnvironment(home claude.Home) func(name string) string {
	userSettings, _ := disk.ReadSmall(home.Path(claude.SettingsFile), maxSettingsBytes) // Without the file, nothing is set there.
	userSettings = bytes.TrimPrefix(userSettings, []byte("\ufeff"))
	return func(name string) string {
		if managed, _ := home.ManagedSetting("env." + name); managed.Exists() {
			return managed.String()
		}
		if own := gjson.GetBytes(userSettings, "env."+name); own.Exists() {
			return own.String()
		}
		return os.Getenv(name)
	}
}

// cloudVariableInUse returns the variable that sends Claude Code to a cloud provider, or "" if none does.
func cloudVariableInUse(getenv func(string) string) string {
	for _, name := range cloudVariables {
		switch strings.ToLower(strings.TrimSpace(getenv(name))) {
		case "1", "true", "yes", "on":
			return name
		}
	}
	return ""
}

func hasCredentials(getenv func(string) string) bool {
	return getenv(keyVariable) != "" || getenv(tokenVariable) != ""
}

// SpendsKey reports whether calls can be billed to an API key or token. The claude CLI uses it too, when it is set.
func SpendsKey() bool { return hasCredentials(os.Getenv) }

// FullName turns one of Claude Code's aliases for a model, such as "haiku", into the name that the API takes.
func FullName(model string) string { return resolveAlias(os.Getenv, model) }

// resolveAlias gives the model that Claude Code 2.1.358 asks for when it runs with an API key.
func resolveAlias(getenv func(string) string, model string) string {
	model = withoutContextSize(model)
	switch strings.ToLower(model) {
	case "haiku":
		model = cmp.Or(getenv("ANTHROPIC_DEFAULT_HAIKU_MODEL"), "claude-haiku-5-5")
	case "sonnet", "opusplan": // Outside plan mode, opusplan is Sonnet.
		model = cmp.Or(getenv("ANTHROPIC_DEFAULT_SONNET_MODEL"), "claude-sonnet-5-6")
	case "opus", "best", "default":
		model = cmp.Or(getenv("ANTHROPIC_DEFAULT_OPUS_MODEL"), "claude-opus-5-6")
	case "fable":
		model = cmp.Or(getenv("ANTHROPIC_DEFAULT_FABLE_MODEL"), "claude-fable-5-2")
	}
	return withoutContextSize(model)
}

// withoutContextSize drops the suffix with which Claude Code asks for a long context. It is no part of the model's name.
func withoutContextSize(model string) string {
	model = strings.TrimSuffix(model, "[1m]")
	return strings.TrimSuffix(model, "[1M]")
}
