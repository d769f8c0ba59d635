package runner

import (
	"fmt"
	"regexp"
)

// CompilePattern compiles a client's pattern for Wait, in which ^ and $ match at each line. "" gives nil.
func CompilePattern(source string) (*regexp.Regexp, error) {
	if source == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile("(?m)" + source)
	if err != nil {
		return nil, fmt.Errorf("pattern is no RE2 pattern: %w", err)
	}
	return pattern, nil
}
