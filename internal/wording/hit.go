package wording

import (
	"fmt"

	"ccs/internal/search"
)

// SnippetSource says where in its session a snippet is, as in "reply, turn 3".
func SnippetSource(snippet search.Snippet) string {
	if snippet.Turn == 0 {
		return snippet.Field.String()
	}
	return fmt.Sprintf("%s, turn %d", snippet.Field, snippet.Turn)
}
