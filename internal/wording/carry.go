package wording

import (
	"fmt"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// Carry says what of a session goes into a copy, and who gets that text.
func Carry(s *sessions.Session, carried app.Carried) string {
	const longestTitle = 50
	client := carried.Client
	sentences := fmt.Sprintf("A new session of %s gets the summary and %s of “%s”",
		client.Label(), render.Count(carried.Turns, "turn"), render.Cut(render.Line(s.Title), longestTitle))
	if carried.LeftOut > 0 {
		sentences += ", without " + render.Count(carried.LeftOut, "older turn")
	}
	sentences += fmt.Sprintf(", with %s masked. The text goes to ", render.Count(carried.Masked, "secret"))
	if client != s.Client() {
		sentences += "another provider: "
	}
	sentences += fmt.Sprintf("%s, or whichever %s is set to use.", client.Program().Provider, client.Label())
	if s.Problem != "" {
		sentences += " Not all of the original could be read: " + render.Line(s.Problem) + "."
	}
	return sentences + " The original stays as it is."
}
