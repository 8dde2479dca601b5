package cli

import (
	"fmt"
	"strconv"
	"strings"

	"ccs/internal/app"
	"ccs/internal/blame"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/internal/wording"
)

// shortHashLength is how much of a commit's hash is shown.
const shortHashLength = 8

// printBlame shows what was asked about, and below it each session.
func (c *cli) printBlame(result app.Blame) {
	switch {
	case result.Kind == app.BlameOfCommit:
		commit := result.Question.Commit
		heading := c.theme.Code.Render(commit.Hash[:shortHashLength]) + " " + c.theme.Strong.Render(render.Line(commit.Subject))
		c.print(render.Cut(heading, c.width), "")
	case len(result.Question.Files[0].Lines) > 0:
		c.printStretches(result)
		c.print("")
	}
	for row, found := range result.Sessions {
		c.printBlamedSession(row, found)
	}
}

// printStretches shows the lines of a file. Beside the first of each stretch stand its session's row and id, the turn and the day.
func (c *cli) printStretches(result app.Blame) {
	t := c.theme
	stretches := result.Stretches()
	labels := make([]string, len(stretches))
	labelWidth := 0
	for i, stretch := range stretches {
		labels[i] = c.stretchLabel(result, stretch)
		labelWidth = max(labelWidth, render.Width(labels[i]))
	}
	numberWidth := len(strconv.Itoa(stretches[len(stretches)-1].Range().To))
	for i, stretch := range stretches {
		bar := t.Accent.Render("┃")
		if stretch.Row == app.NoRow {
			bar = t.Muted.Render("│")
		}
		label := render.Fit(labels[i], labelWidth)
		for _, line := range stretch.Lines {
			code := strings.ReplaceAll(text.Printable(line.Text), "\t", "    ")
			shown := fmt.Sprintf("%s %*d %s %s", label, numberWidth, line.Number, bar, code)
			if c.outIsTerminal {
				shown = render.Cut(shown, c.width)
			}
			c.print(strings.TrimRight(shown, " "))
			label = render.Spaces(labelWidth)
		}
	}
}

func (c *cli) stretchLabel(result app.Blame, stretch app.Stretch) string {
	// A narrower terminal needs its room for the code.
	const widthForDay = 100
	t := c.theme
	if stretch.Row == app.NoRow {
		return t.Muted.Render("-")
	}
	id := render.Line(result.Sessions[stretch.Row].Session.ShortID())
	row := render.Fit(strconv.Itoa(stretch.Row), len(strconv.Itoa(len(result.Sessions)-1)))
	label := t.Accent.Render(row) + " " + t.Code.Render(id)
	if c.width >= widthForDay && !stretch.Time.IsZero() {
		label += " " + t.Muted.Render(stretch.Time.Local().Format("2006-01-02"))
	}
	return label + t.Muted.Render(fmt.Sprintf(" turn %d", stretch.Turn))
}

func (c *cli) printBlamedSession(row int, found app.BlamedSession) {
	const (
		indent                     = "    "
		mostFiles, mostRanges      = 4, 6
		promptLines, briefestLines = 3, 2
	)
	t := c.theme
	facts := fmt.Sprintf("  turn %d", found.Turn)
	if !found.Time.IsZero() {
		facts += " · " + render.Date(found.Time)
	}
	facts = t.Muted.Render(facts) + t.BadgeLine(found.Session, c.width/4)
	title := render.Cut(t.Strong.Render(render.Line(found.Session.Title)), c.width-len(indent)-render.Width(facts))
	c.print(t.Accent.Render(render.Fit(strconv.Itoa(row), len(indent))) + title + facts)

	sureness := t.Warning
	if found.Sureness > blame.Possible {
		sureness = t.Good
	}
	c.printLabelled(sureness.Render(found.Sureness.String()), "because "+wording.BlameWhy(found.Evidence), promptLines)
	label := t.Muted.Render("lines")
	for _, file := range wording.LineRanges(found.Ranges, mostFiles, mostRanges) {
		c.printLabelled(label, file, briefestLines)
		label = ""
	}
	c.printLabelled(t.Human.Render("earlier"), found.EarlierPrompt, briefestLines)
	c.printLabelled(t.Human.Render("you"), found.Prompt, promptLines)
	c.printLabelled(t.Info.Render(found.Session.Speaker()), found.Said, promptLines)
	for _, other := range found.OtherTurns {
		prompt := other.Prompt
		if other.EarlierPrompt != "" {
			prompt += " · earlier: " + other.EarlierPrompt
		}
		c.printLabelled(t.Human.Render(fmt.Sprintf("turn %d", other.Turn)), prompt, 1)
	}
	c.print(indent+t.Muted.Render(c.app.OfferResume(found.Session).Command), "")
}

// printLabelled wraps a text beside a label, and cuts it after so many lines. It prints nothing for an empty text.
func (c *cli) printLabelled(label, content string, mostLines int) {
	const indent, labelWidth = 4, 9
	if content == "" {
		return
	}
	width := max(c.width-indent-labelWidth, 1)
	lines := render.Wrap(render.Line(text.OneLine(content, (mostLines+1)*width)), width)
	if len(lines) > mostLines {
		lines[mostLines-1] = render.Cut(strings.Join(lines[mostLines-1:], " "), width)
		lines = lines[:mostLines]
	}
	c.print(render.Indent(lines, render.Spaces(indent)+render.Fit(label, labelWidth), render.Spaces(indent+labelWidth))...)
}
