package gemini

// The tests are outside the package, since their fixtures import it. These are the parts that they need.
const (
	Reach           = reach
	ByteOrderMark   = byteOrderMark
	Acknowledgement = acknowledgement
	ShellOpening    = shellOpening
	ShellMiddle     = shellMiddle
)

var (
	LegacyAsLines = legacyAsLines
	TokensIn      = tokensIn
)

// ReadShellReport returns what is left of a report, and whether it tells of a failure.
func ReadShellReport(report string) (output string, failed bool) {
	o := outcome{output: report}
	o.readShellReport()
	return o.output, o.failed
}
