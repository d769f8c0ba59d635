package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// FixKeyBytes is what a terminal sends for shell.fixKey, or "" for none.
func (s Shell) FixKeyBytes() string {
	switch modifier, char := parseFixKey(s.FixKey); modifier {
	case "ctrl":
		return string(char - 'a' + 1)
	case "alt":
		return "\x1b" + string(char)
	}
	return ""
}

// FixKeyName is shell.fixKey as a hint shows it, such as "Ctrl-G", or "" for none.
func (s Shell) FixKeyName() string {
	modifier, char := parseFixKey(s.FixKey)
	if modifier == "" {
		return ""
	}
	return strings.ToUpper(modifier[:1]) + modifier[1:] + "-" + string(unicode.ToUpper(char))
}

// parseFixKey returns "ctrl" or "alt" and a character in lower case, or "" if text is no such key.
func parseFixKey(text string) (modifier string, char rune) {
	text = strings.ToLower(strings.Join(strings.Fields(text), ""))
	at := strings.IndexAny(text, "+-")
	chars := []rune(text[at+1:])
	if at < 0 || len(chars) != 1 {
		return "", 0
	}
	modifier = text[:at]
	char = chars[0]
	isLetter := char >= 'a' && char <= 'z'
	if modifier == "ctrl" && isLetter || modifier == "alt" && unicode.IsGraphic(char) {
		return modifier, char
	}
	return "", 0
}

func checkFixKey(text, _ string) (string, error) {
	if normalize(text) == "none" {
		return "none", nil
	}
	modifier, char := parseFixKey(text)
	if modifier == "" {
		return "", errors.New("must be ctrl-LETTER, alt-CHARACTER or none")
	}
	name := modifier + "-" + string(char)
	if use := reservedFor(name); use != "" {
		return "", fmt.Errorf("cannot be that key, which %s", use)
	}
	return name, nil
}

// reservedFor says what a key already does in every terminal, or "" if it is free.
func reservedFor(name string) string {
	switch name {
	case "ctrl-c":
		return "interrupts a command"
	case "ctrl-d":
		return "ends the input"
	case "ctrl-h":
		return "terminals send for Backspace"
	case "ctrl-i":
		return "terminals send for Tab"
	case "ctrl-j", "ctrl-m":
		return "terminals send for Enter"
	case "ctrl-z":
		return "suspends a command"
	case "ctrl-s":
		return "stops the terminal's output"
	case "ctrl-q":
		return "resumes the terminal's output"
	case "alt-[", "alt-]":
		return "starts the terminal's own escape sequences"
	}
	return ""
}
