package hook

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Codex sends a hook only the line and its output, with no exit code, and with the session's directory in place of
// the command's. Its transcript has the rest, in a form that it does not promise to keep.

const (
	// transcriptTimeout is how long Codex has to write a command into its transcript. It is not lengthened for a slow
	// machine, since a Codex that writes no such record would pay that for every command.
	transcriptTimeout = 100 * time.Millisecond
	transcriptPoll    = 10 * time.Millisecond
	// transcriptEndBytes holds a record, which may have a mebibyte of output twice.
	transcriptEndBytes = 4 << 20
)

// execution is a transcript's record of a command.
type execution struct {
	Item struct {
		Type     string   `json:"type"`
		ID       string   `json:"id"`
		Args     []string `json:"command"`
		Cwd      string   `json:"cwd"`
		ExitCode *int     `json:"exit_code"`
		Output   string   `json:"aggregated_output"`
	} `json:"item"`
	StartedAtMs int64 `json:"started_at_ms"`
}

func fromCodex(e event, line string) (finished, error) {
	command := record.Command{Line: line, Cwd: e.Cwd}
	err := json.Unmarshal(e.Response, &command.Output)
	if found, ok := awaitExecution(e.Transcript, e.CallID); ok {
		found.complete(&command)
	}
	if end := routeFrom(command.Cwd, command).end; isDir(end) {
		command.EndCwd = end
	}
	return finished{Command: command, agent: "Codex", project: e.Cwd}, err
}

func (x execution) complete(command *record.Command) {
	if dir := localPath(x.Item.Cwd); filepath.IsAbs(dir) && isDir(dir) {
		command.Cwd = filepath.Clean(dir)
	} else {
		command.Unsure = true
	}
	if code := x.Item.ExitCode; code != nil && *code >= 0 { // It is -1 for a command that Codex has ended.
		command.ExitCode = code
	}
	if len(x.Item.Output) > len(command.Output) { // The hook gets only as much as the model does.
		command.Output = x.Item.Output
	}
	if len(x.Item.Args) > 0 {
		command.Shell = shellint.Name(x.Item.Args[0])
	}
	if started := time.UnixMilli(x.StartedAtMs); x.StartedAtMs > 0 && started.Before(time.Now()) {
		command.StartedAt = started
	}
}

// localPath takes a path or a file URL.
func localPath(place string) string {
	address, err := url.Parse(place)
	if err != nil || address.Scheme != "file" {
		return place
	}
	if runtime.GOOS == "windows" {
		return strings.TrimPrefix(address.Path, "/")
	}
	return address.Path
}

// awaitExecution waits a moment for the record of a call, since Codex writes its transcript in the background.
func awaitExecution(transcript, callID string) (execution, bool) {
	for deadline := time.Now().Add(transcriptTimeout); callID != ""; time.Sleep(transcriptPoll) {
		end, err := readEnd(transcript)
		found, ok := findExecution(end, callID)
		if ok || err != nil || time.Now().After(deadline) {
			return found, ok
		}
	}
	return execution{}, false
}

func findExecution(transcript []byte, callID string) (execution, bool) {
	for line := range bytes.Lines(transcript) {
		var entry struct{ Payload execution }
		if !bytes.Contains(line, []byte(callID)) || json.Unmarshal(line, &entry) != nil {
			continue
		}
		if item := entry.Payload.Item; item.Type == "CommandExecution" && item.ID == callID && item.ExitCode != nil {
			return entry.Payload, true
		}
	}
	return execution{}, false
}

func readEnd(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // Opening a FIFO would block.
		return nil, os.ErrInvalid
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	end := make([]byte, min(info.Size(), transcriptEndBytes))
	_, err = file.ReadAt(end, info.Size()-int64(len(end)))
	return end, err
}
