package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"ccs/internal/render"
)

// rect is a part of the screen.
type rect struct{ x, y, width, height int }

func (r rect) contains(x, y int) bool {
	return x >= r.x && x < r.x+r.width && y >= r.y && y < r.y+r.height
}

// inside is the frame within a box's border.
func (r rect) inside(f frame) frame {
	f.width, f.height = max(r.width-2, 0), max(r.height-2, 0)
	return f
}

// box is a bordered pane. The focused one has a heavy border, so it shows without colour too.
type box struct {
	title, footer string
	focused       bool
}

func (b box) draw(body []string, width, height int, f frame) []string {
	border, style, titleStyle := lipgloss.RoundedBorder(), f.Border, f.Muted
	if b.focused {
		border, style, titleStyle = lipgloss.ThickBorder(), f.Accent, f.Heading
	}
	label := func(text string, style lipgloss.Style) (styled string, rule int) {
		if text != "" {
			text = " " + render.Cut(text, width-6) + " "
		}
		return style.Render(text), max(width-3-render.Width(text), 0)
	}
	title, rule := label(b.title, titleStyle)
	lines := []string{style.Render(border.TopLeft+border.Top) + title + style.Render(strings.Repeat(border.Top, rule)+border.TopRight)}
	side := style.Render(border.Left)
	for _, line := range padLines(body, height-2) {
		lines = append(lines, side+render.Fit(line, width-2)+side)
	}
	footer, rule := label(b.footer, f.Muted)
	return append(lines, style.Render(border.BottomLeft+strings.Repeat(border.Bottom, rule))+footer+style.Render(border.Bottom+border.BottomRight))
}

// padLines returns exactly height lines.
func padLines(lines []string, height int) []string {
	padded := make([]string, max(height, 0))
	copy(padded, lines)
	return padded
}

// cursorRow draws one line of a list, marked if it is the current one.
func cursorRow(content string, current bool, f frame) string {
	if !current {
		return " " + render.Fit(content, f.width-1)
	}
	line := f.Accent.Render("▌") + render.Fit(content, f.width-1)
	// Every reset within the line would end the background, so it starts again after each.
	on, _, _ := strings.Cut(f.Cursor.Render("\x00"), "\x00")
	return on + strings.ReplaceAll(line, ansi.ResetStyle, ansi.ResetStyle+on) + ansi.ResetStyle
}

// spread puts left and right at the ends of a width, and cuts left if it must.
func spread(left, right string, width int) string {
	return render.Fit(left, width-render.Width(right)) + right
}

// paragraph wraps plain text, with a margin.
func paragraph(text string, style lipgloss.Style, width int) []string {
	return render.Indent(wrapped(text, style, width-2), " ", " ")
}

func wrapped(text string, style lipgloss.Style, width int) []string {
	lines := render.Wrap(render.Text(text), width)
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

const widestDialog = 76

// dialogFrame is the room inside a dialog's border and margins.
func dialogFrame(f frame) frame {
	f.width, f.height = min(f.width, widestDialog)-4, f.height-2
	return f
}

// placeDialog keeps the top edge still, so a dialog that grows does not move under the eye.
func placeDialog(d dialog, f frame) (lines []string, x, y int) {
	inner := dialogFrame(f)
	body := d.view(inner)
	body = render.Indent(body[:min(len(body), inner.height)], " ", " ")
	lines = box{title: d.title(), focused: true}.draw(body, inner.width+4, len(body)+2, f)
	return lines, (f.width - inner.width - 4) / 2, min(f.height/6, f.height-len(lines))
}

// overlay fades the screen and puts a dialog on it.
func overlay(screen, dialog []string, x, y int, f frame) {
	for i, line := range screen {
		line = ansi.Strip(line)
		if i < y || i >= y+len(dialog) {
			screen[i] = f.Border.Render(line)
			continue
		}
		end := x + render.Width(dialog[i-y])
		right := ansi.TruncateLeft(line, end, "")
		if render.Width(right) > f.width-end { // The edge fell inside a wide character.
			right = " " + ansi.TruncateLeft(line, end+1, "")
		}
		screen[i] = f.Border.Render(render.Fit(ansi.Truncate(line, x, ""), x)) + dialog[i-y] + f.Border.Render(right)
	}
}
