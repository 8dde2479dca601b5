package tui

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/internal/render"
)

// driver runs the model as a program would, without a terminal.
type driver struct {
	*World
	t    testing.TB
	m    *model
	msgs chan tea.Msg
}

func demoWorld(t testing.TB) *World {
	w := New(t)
	Must(t, demo.Generate(w.Home, demo.Options{Seed: 1, Now: time.Now(), Workspace: w.Dir("code"), Stories: true}))
	return w
}

func drive(t testing.TB, w *World) *driver {
	a := app.New(w.Home)
	d := &driver{w, t, newModel(t.Context(), a, app.ProcessCaller()), make(chan tea.Msg, 1024)}
	t.Cleanup(func() {
		d.m.stop()
		a.Close()
	})
	d.start(d.m.Init())
	return d.resize(150, 40).until("the scan's end", func() bool { return d.browser().data.here != "" && d.browser().data.Unread == 0 })
}

func (d *driver) browser() *browser { return d.m.layers[0].(*browser) }

func (d *driver) start(cmd tea.Cmd) {
	if cmd != nil {
		go func() { d.msgs <- cmd() }()
	}
}

func (d *driver) send(msg tea.Msg) *driver {
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			d.start(cmd)
		}
	} else if msg != nil {
		_, cmd := d.m.Update(msg)
		d.start(cmd)
	}
	return d
}

func (d *driver) resize(width, height int) *driver {
	return d.send(tea.WindowSizeMsg{Width: width, Height: height})
}

var namedKeys = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "up": tea.KeyUp, "down": tea.KeyDown,
	"left": tea.KeyLeft, "right": tea.KeyRight, "pgdown": tea.KeyPgDown, "space": tea.KeySpace,
}

// press takes the names of keys, and types anything else.
func (d *driver) press(keys ...string) *driver {
	for _, name := range keys {
		if code, ok := namedKeys[name]; ok {
			d.send(tea.KeyPressMsg{Code: code})
		} else if letter, ok := strings.CutPrefix(name, "ctrl+"); ok {
			d.send(tea.KeyPressMsg{Code: rune(letter[0]), Mod: tea.ModCtrl})
		} else {
			for _, r := range name {
				d.send(tea.KeyPressMsg{Code: r, Text: string(r)})
			}
		}
	}
	return d
}

func (d *driver) screen() string { return ansi.Strip(d.m.draw()) }

// until delivers the results of commands until a condition holds.
func (d *driver) until(what string, done func() bool) *driver {
	d.t.Helper()
	for deadline := time.After(20 * time.Second); !done(); {
		select {
		case msg := <-d.msgs:
			d.send(msg)
		case <-deadline:
			d.t.Fatalf("waited in vain for %s:\n%s", what, d.screen())
		}
	}
	return d
}

func (d *driver) sees(texts ...string) *driver {
	d.t.Helper()
	for _, text := range texts {
		d.until(text, func() bool { return strings.Contains(d.screen(), text) })
	}
	return d
}

func (d *driver) loses(text string) *driver {
	d.t.Helper()
	return d.until("the end of "+text, func() bool { return !strings.Contains(d.screen(), text) })
}

func (d *driver) current() string { return d.browser().list.current().Title }

// fits checks that every size gets exactly its rows, and that the panes' edges line up.
func (d *driver) fits() *driver {
	d.t.Helper()
	for _, size := range [][2]int{{40, 10}, {63, 19}, {64, 20}, {80, 24}, {109, 30}, {110, 12}, {200, 50}, {150, 40}} {
		lines := strings.Split(d.resize(size[0], size[1]).screen(), "\n")
		Equal(d.t, len(lines), size[1])
		for _, line := range lines {
			width := render.Width(line)
			if bordered := strings.ContainsAny(line, "│┃"); width > size[0] || bordered && width != size[0] || ansi.StringWidthWc(line) != width {
				d.t.Fatalf("at %v, a line is %d wide:\n%s", size, width, d.screen())
			}
		}
	}
	return d
}
