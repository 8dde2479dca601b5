package wording

import (
	"fmt"

	"ccs/internal/render"
	"ccs/sessions/claude"
)

// slimmingNote says how much smaller the context of a slim fork is.
func slimmingNote(s *claude.Slimming) string {
	if s.Images+s.Outputs == 0 {
		return "the context has no old image and no long tool output to cut"
	}
	percent := 100 * (s.Before.Tokens - s.After.Tokens) / s.Before.Tokens
	return fmt.Sprintf("the context is about %d%% smaller: %s in place of %s, with %s cut and %s shortened",
		percent, contextSize(s.After), contextSize(s.Before), render.Count(s.Images, "image"), render.Count(s.Outputs, "tool result"))
}

func contextSize(size claude.ContextSize) string {
	return fmt.Sprintf("%s (%s)", render.Count(size.Tokens, "token"), render.Size(size.Bytes))
}
