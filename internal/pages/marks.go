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
	// Matches are looked for in whole stretches of text, whatever the colours of their code.
	stretches, places := joinTokens(texts, tags)
	marks := passage.Mark(stretches)
	// A summary repeats the start of what it folds, and may be cut off on the screen, so it is the second choice.
	outsideSummaries, _ := joinTokens(withoutSummaries(texts, tags), tags)
	bestStretch, bestOffset := passage.LocateIn(outsideSummaries)
	if bestStretch < 0 {
		bestStretch, bestOffset = passage.LocateIn(stretches)
	}

	var marked strings.Builder
	hasAnchor := false
	for i, content := range texts {
		done := 0
		at := places[i]
		for _, mark := range marks[at.stretch] {
			from := max(mark[0]-at.offset, 0)
			to := min(mark[1]-at.offset, len(content))
			if from >= to {
				continue
			}
			opening := "<mark>"
			if at.stretch == bestStretch && mark[1] > bestOffset && !hasAnchor {
				opening = `<mark id="` + MatchAnchor + `">`
				hasAnchor = true
			}
			marked.WriteString(html.EscapeString(content[done:from]))
			marked.WriteString(opening + html.EscapeString(content[from:to]) + "</mark>")
			done = to
		}
		marked.WriteString(html.EscapeString(content[done:]) + tags[i])
	}
	if !hasAnchor {
		return g.Raw(`<span id="` + MatchAnchor + `"></span>` + marked.String()), nil
	}
	return g.Raw(marked.String()), nil
}

// place is where a text starts within a stretch.
type place struct{ stretch, offset int }

// joinTokens joins the texts that only the tags of coloured tokens part. It also returns the place of each text.
func joinTokens(texts, tags []string) (stretches []string, places []place) {
	var stretch strings.Builder
	for i, content := range texts {
		places = append(places, place{stretch: len(stretches), offset: stretch.Len()})
		stretch.WriteString(content)
		touchesToken := strings.HasPrefix(tags[i], tokenTag) || i > 0 && strings.HasPrefix(tags[i-1], tokenTag)
		if !touchesToken {
			stretches = append(stretches, stretch.String())
			stretch.Reset()
		}
	}
	return stretches, places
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
