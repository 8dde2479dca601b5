// Package sequences has one test, which runs the ccs binary through long seeded sequences of commands and
// mishaps on three machines, and checks after each step that nothing saved is lost and nothing purged stays.
//
// CCS_SEQUENCE_SEEDS sets how many sequences run, and CCS_SEQUENCE_BINARY names another build to test.
package sequences
