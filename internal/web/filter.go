package web

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/sessions"
)

// filterForm narrows a list of sessions. Its fields are parameters of the list's address, so links and the pager keep them.
type filterForm struct {
	Branch, Tag, Since, Until, State string
	// Scope has the parameters that say which list is narrowed.
	Scope url.Values
	// Branches and Tags are offered while typing.
	Branches, Tags []string
	// Problem says what is wrong with a field.
	Problem string
}

// newFilterForm reads the fields from a request. It offers the branches and the tags of a list.
func newFilterForm(r *http.Request, list []*sessions.Session) filterForm {
	query := r.URL.Query()
	field := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	form := filterForm{Branch: field("branch"), Tag: field("tag"), Since: field("since"), Until: field("until"), State: field("state")}
	form.Scope = url.Values{}
	for _, name := range []string{"repo", "dir", "all"} {
		if query.Has(name) {
			form.Scope.Set(name, query.Get(name))
		}
	}
	for _, s := range list {
		form.Branches = appendSuggestion(form.Branches, s.Facts.Branch)
		for _, tag := range s.Tags {
			form.Tags = appendSuggestion(form.Tags, tag)
		}
	}
	return form
}

// appendSuggestion adds a value that is new, until there are enough. Sessions come newest first, so the recent values are kept.
func appendSuggestion(suggestions []string, value string) []string {
	const mostSuggestions = 50
	if value == "" || len(suggestions) == mostSuggestions || slices.Contains(suggestions, value) {
		return suggestions
	}
	return append(suggestions, value)
}

func (f filterForm) isSet() bool { return f.Branch+f.Tag+f.Since+f.Until+f.State != "" }

// parse returns the filter that the fields mean. An error names a field by its label, where the command line names a flag.
func (f filterForm) parse() (catalog.Filter, error) {
	request := app.FilterRequest{Branch: f.Branch, Tag: f.Tag, Since: f.Since, Until: f.Until}
	if err := request.SetState(f.State); err != nil {
		return catalog.Filter{}, err
	}
	filter, err := request.Parse(app.Caller{})
	if err != nil {
		labels := strings.NewReplacer("--since", "Since", "--until", "Until", "--tag", "Tag")
		return catalog.Filter{}, errors.New(labels.Replace(err.Error()))
	}
	return filter, nil
}

func (f filterForm) html() g.Node {
	scope := g.Map(slices.Sorted(maps.Keys(f.Scope)), func(name string) g.Node {
		return h.Input(h.Type("hidden"), h.Name(name), h.Value(f.Scope.Get(name)))
	})
	states := g.Map(app.FilterStates(), func(state string) g.Node {
		return h.Option(g.If(strings.EqualFold(state, f.State), h.Selected()), g.Text(state))
	})
	return h.Form(h.Class("controls"), h.Action("/sessions"), h.Aria("label", "Filter"),
		scope,
		textField("Branch", "branch", f.Branch, h.List("branches")), suggestionList("branches", f.Branches),
		textField("Tag", "tag", f.Tag, h.List("tags")), suggestionList("tags", f.Tags),
		textField("Since", "since", f.Since, h.Placeholder("last week")),
		textField("Until", "until", f.Until, h.Placeholder("yesterday")),
		h.Label(g.Text("State"), h.Select(h.Name("state"), h.Option(h.Value(""), g.Text("any")), states)),
		h.Button(g.Text("Filter")),
		g.If(f.isSet(), h.A(h.Href("/sessions?"+f.Scope.Encode()), g.Text("Clear"))),
		formProblem(f.Problem),
	)
}

func textField(label, name, value string, attributes ...g.Node) g.Node {
	return h.Label(g.Text(label), h.Input(h.Name(name), h.Value(value), h.AutoComplete("off"), g.Group(attributes)))
}

func suggestionList(id string, values []string) g.Node {
	return h.DataList(h.ID(id), g.Map(values, func(value string) g.Node { return h.Option(h.Value(value)) }))
}

// formProblem says why a form was refused. It is nothing if it was not.
func formProblem(problem string) g.Node {
	return g.If(problem != "", h.P(h.Class("failed"), h.Role("alert"), g.Text(render.Line(problem))))
}
