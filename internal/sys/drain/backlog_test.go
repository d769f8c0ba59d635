package drain

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestABacklogGivesAllThatCameInOrder(t *testing.T) {
	want := bytes.Repeat([]byte("0123456789"), 300_000)
	var got []byte
	for piece := range NewBacklog(bytes.NewReader(want), len(want)).All {
		got = append(got, piece...)
	}
	if !bytes.Equal(got, want) {
		t.Errorf("got %d bytes, want %d", len(got), len(want))
	}
}

func TestABacklogThatNobodyTakesLetsItsWriterGo(t *testing.T) {
	const limit = 1000
	reader, writer := io.Pipe()
	backlog := NewBacklog(reader, limit)
	var err error
	for err == nil {
		_, err = writer.Write(make([]byte, 100))
	}
	kept := 0
	for piece := range backlog.All {
		kept += len(piece)
	}
	if !errors.Is(err, io.ErrClosedPipe) || kept != limit {
		t.Errorf("kept %d bytes, and the writer got %v", kept, err)
	}
}
