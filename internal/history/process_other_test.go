//go:build !unix

package history

const roleVariable = "HISTORY_TEST_ROLE"

func play(_, _, _ string) {}
