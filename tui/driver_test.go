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
	t     testing.TB
	model *model
	// results holds the messages that commands have returned. They reach the model only in until.
	results chan tea.Msg
}

// demoWorld returns a scratch home with the demo's twelve sessions.
func demoWorld(t testing.TB) *World {
	w := New(t)
	Must(t, demo.Generate(w.Home, demo.Options{Seed: 1, Now: time.Now(), Workspace: w.Dir("code"), Stories: true}))
	return w
}

// drive starts the app on a world, and waits until it has read all the sessions.
func drive(t testing.TB, w *World) *driver { return driveAt(t, w, nil) }

// driveAt is drive with the reader open at a place, if one is given.
func driveAt(t testing.TB, w *World, place *app.Place) *driver {
	a := app.New(w.Home)
	d := &driver{World: w, t: t, model: newModel(t.Context(), a, app.ProcessCaller(), Real), results: make(chan tea.Msg, 1024)}
	t.Cleanup(func() {
		d.model.stop()
		a.Close()
	})
	d.model.firstPlace = place
	d.start(d.model.Init())
	d.resize(150, 40)
	return d.until("the scan's end", func() bool {
		data := d.browser().data
		return data.currentDir != "" && data.Unread == 0
	})
}

func (d *driver) browser() *browser { return d.model.layers[0].(*browser) }

// start runs a command in the background.
func (d *driver) start(cmd tea.Cmd) {
	if cmd != nil {
		go func() { d.results <- cmd() }()
	}
}

// send gives a message to the model, and starts the commands that come of it.
func (d *driver) send(msg tea.Msg) *driver {
	switch msg := msg.(type) {
	case nil:
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.start(cmd)
		}
	default:
		_, cmd := d.model.Update(msg)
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

func (d *driver) screen() string { return ansi.Strip(d.model.draw()) }

// until delivers the results of commands until a condition holds.
func (d *driver) until(what string, done func() bool) *driver {
	d.t.Helper()
	deadline := time.After(20 * time.Second)
	for !done() {
		select {
		case msg := <-d.results:
			d.send(msg)
		case <-deadline:
			d.t.Fatalf("waited in vain for %s:\n%s", what, d.screen())
		}
	}
	return d
}

// sees waits for each text in turn to be on the screen.
func (d *driver) sees(texts ...string) *driver {
	d.t.Helper()
	for _, text := range texts {
		d.until(text, func() bool { return strings.Contains(d.screen(), text) })
	}
	return d
}

// stopsSeeing waits until the text is not on the screen.
func (d *driver) stopsSeeing(text string) {
	d.t.Helper()
	d.until("the end of "+text, func() bool { return !strings.Contains(d.screen(), text) })
}

func (d *driver) currentTitle() string { return d.browser().list.current().Title }

// click clicks on the first place where the text is on the screen.
func (d *driver) click(text string) *driver {
	d.t.Helper()
	for y, line := range strings.Split(d.screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			return d.send(tea.MouseClickMsg{X: len([]rune(before)), Y: y, Button: tea.MouseLeft})
		}
	}
	d.t.Fatalf("%q is not on the screen", text)
	return nil
}

// fitsEverySize checks that at each size the screen has exactly its rows, and that the panes' edges line up.
// The sizes lie on both sides of each change of layout. The last is the one that drive starts with.
func (d *driver) fitsEverySize() *driver {
	d.t.Helper()
	for _, size := range [][2]int{{40, 10}, {63, 19}, {64, 20}, {80, 24}, {109, 30}, {110, 12}, {200, 50}, {150, 40}} {
		screenWidth, screenHeight := size[0], size[1]
		d.resize(screenWidth, screenHeight)
		lines := strings.Split(d.screen(), "\n")
		Equal(d.t, len(lines), screenHeight)
		for _, line := range lines {
			width := render.Width(line)
			borderIsOff := strings.ContainsAny(line, "│┃") && width != screenWidth
			terminalsDisagree := ansi.StringWidthWc(line) != width
			if width > screenWidth || borderIsOff || terminalsDisagree {
				d.t.Fatalf("at %v, a line is %d wide:\n%s", size, width, d.screen())
			}
		}
	}
	return d
}
