package cli

import (
	"strings"

	"github.com/spf13/pflag"
)

// sortArguments separates the flags, with their values, from the words of the query.
// A command that is pasted without quotes brings flags of its own, so an unknown flag after a word is a part of the query,
// unless it looks like a mistyped flag of ccs.
func sortArguments(known *pflag.FlagSet, args []string) (flags, query []string, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return flags, append(query, args[i+1:]...), nil
		}
		name, _, hasValue := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		isLongFlag := strings.HasPrefix(arg, "--") && !strings.HasPrefix(name, "-") && !strings.ContainsAny(name, " \n")
		flag := known.Lookup(name)
		switch {
		case arg == "-h" && len(query) == 0:
			flags = append(flags, arg)
		case !isLongFlag:
			query = append(query, arg)
		case flag != nil:
			flags = append(flags, arg)
			if flag.NoOptDefVal == "" && !hasValue && i+1 < len(args) {
				i++
				flags = append(flags, args[i])
			}
		default:
			if err := checkUnknownFlag(known, name, len(query) > 0); err != nil {
				return nil, nil, err
			}
			query = append(query, arg)
		}
	}
	return flags, query, nil
}

// checkUnknownFlag returns an error if a flag that ccs does not have was more likely meant for it than as text.
func checkUnknownFlag(known *pflag.FlagSet, name string, followsAWord bool) error {
	// Too many real flags are one slip from a shorter name, as --tags is from --tag.
	const shortestGuessed = 4
	meant := ""
	known.VisitAll(func(flag *pflag.Flag) {
		if len(flag.Name) >= shortestGuessed && differByOneSlip(name, flag.Name) {
			meant = flag.Name
		}
	})
	if meant != "" {
		return usagef("unknown flag: --%s; did you mean --%s? To search for it, put it after --", name, meant)
	}
	if !followsAWord {
		return usagef("unknown flag: --%s; to search for it, put it after --", name)
	}
	return nil
}

// differByOneSlip reports whether one wrong, missing or extra letter, or two that are swapped, is all that tells two words apart.
func differByOneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	isSwap := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return isSwap || len(a) <= 1 && len(b) <= 1
}
