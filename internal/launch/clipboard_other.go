//go:build !linux

package launch

import "github.com/atotto/clipboard"

func copyToSystem(text string) { _ = clipboard.WriteAll(text) }
