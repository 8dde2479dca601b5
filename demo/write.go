package demo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// Write adds the session's files and history lines to a data dir.
func (t *Transcript) Write(home claude.Home) error {
	if !t.lost {
		if err := t.writeFile(home, t.Place().Transcript(), t.lines); err != nil {
			return err
		}
	}
	for name, content := range t.files {
		if err := t.writeFile(home, name, []byte(content)); err != nil {
			return err
		}
	}
	for _, agent := range t.agents {
		if err := t.writeSubagent(home, agent); err != nil {
			return err
		}
	}
	return t.appendHistory(home)
}

// writeSubagent writes a subagent's transcript. Old clients put it beside the session's own file.
// Newer ones put it in the session's folder, with a file that describes it.
func (t *Transcript) writeSubagent(home claude.Home, agent *Transcript) error {
	fileName := claude.AgentFile(agent.agentID)
	if t.isFromOldClient() {
		return t.writeFile(home, t.Place().InFolder(fileName), agent.lines)
	}
	name := t.Place().Sidecar() + "/subagents/" + fileName
	const meta = `{"agentType":"general-purpose","description":"Look into it"}`
	if err := t.writeFile(home, strings.TrimSuffix(name, ".jsonl")+".meta.json", []byte(meta)); err != nil {
		return err
	}
	return t.writeFile(home, name, agent.lines)
}

// appendHistory adds to history.jsonl the prompts that no earlier Write has added.
func (t *Transcript) appendHistory(home claude.Home) error {
	if len(t.history) == 0 {
		return nil
	}
	f, err := os.OpenFile(home.Path(claude.HistoryFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, disk.FileMode)
	if err != nil {
		return err
	}
	_, err = f.Write(t.history)
	t.history = nil
	return errors.Join(err, f.Close())
}

// writeFile writes a file of the data dir, and dates it at the session's latest record.
func (t *Transcript) writeFile(home claude.Home, name string, content []byte) error {
	path := home.Path(name)
	if err := createFile(path, content); err != nil {
		return err
	}
	return os.Chtimes(path, t.Now, t.Now)
}

// createFile writes a file, and any folders above it that are missing.
func createFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), disk.DirMode); err != nil {
		return err
	}
	return os.WriteFile(path, content, disk.FileMode)
}
