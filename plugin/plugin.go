// Package plugin holds the Claude Code plugin, for `ccs setup` to install.
package plugin

import "embed"

// Files is the plugin's folder.
//
//go:embed .claude-plugin/plugin.json SKILL.md commands hooks skills
var Files embed.FS
