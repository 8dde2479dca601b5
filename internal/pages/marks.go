package pages

import (
	"html"
	"strings"

	g "maragu.dev/gomponents"

	"ccs/internal/render"
)

// MatchAnchor is the HTML id of a passage's best match.
const MatchAnchor = "match"

// RenderMarked draws messages with their matches marked. The best match gets MatchAnchor or, if there is none, the start does.
func RenderMarked(messages []Message, passage render.Passage) (g.Node, error) {
	var drawn strings.Builder
	for _, m := range messages {
		if err := m.HTML().Render(&drawn); err != nil {
			return nil, err
		}
	}
	texts, tags := splitAtTags(drawn.String())
	marks := passage.Mark(texts)
	// A summary repeats the start of what it folds, and may be cut off on the screen, so it is the second choice.
	bestText, bestOffset := passage.LocateIn(withoutSummaries(texts, tags))
	if bestText < 0 {
		bestText, bestOffset = passage.LocateIn(texts)
	}

	var marked strings.Builder
	hasAnchor := false
	for i, content := range texts {
		done := 0
		for _, mark := range marks[i] {
			opening := "<mark>"
			if i == bestText && mark[1] > bestOffset && !hasAnchor {
				opening = `<mark id="` + MatchAnchor + `">`
				hasAnchor = true
			}
			marked.WriteString(html.EscapeString(content[done:mark[0]]))
			marked.WriteString(opening + html.EscapeString(content[mark[0]:mark[1]]) + "</mark>")
			done = mark[1]
		}
		marked.WriteString(html.EscapeString(content[done:]) + tags[i])
	}
	if !hasAnchor {
		return g.Raw(`<span id="` + MatchAnchor + `"></span>` + marked.String()), nil
	}
	return g.Raw(marked.String()), nil
}

// withoutSummaries returns the texts, with those inside a summary element made empty.
func withoutSummaries(texts, tags []string) []string {
	outside := make([]string, len(texts))
	inSummary := false
	for i, tag := range tags {
		if !inSummary {
			outside[i] = texts[i]
		}
		switch tag {
		case "<summary>":
			inSummary = true
		case "</summary>":
			inSummary = false
		}
	}
	return outside
}

// splitAtTags returns the texts of some HTML, unescaped, and the tag that follows each. It is only for this package's own HTML,
// in which every angle bracket of a text or an attribute is escaped.
func splitAtTags(markup string) (texts, tags []string) {
	for markup != "" {
		content, rest, hasTag := strings.Cut(markup, "<")
		tag, rest, _ := strings.Cut(rest, ">")
		if hasTag {
			tag = "<" + tag + ">"
		}
		texts = append(texts, html.UnescapeString(content))
		tags = append(tags, tag)
		markup = rest
	}
	return texts, tags
}
