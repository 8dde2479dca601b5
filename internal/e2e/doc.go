// Package e2e drives the built binary and the real Claude Code. scripts/e2e runs it.
package e2e
