// Command example is the smallest client: it opens a terminal, types one line, and prints the events.
//
//	go run ./editors/example PATH-TO-TERMLSP 'echo hello'
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
)

type object = map[string]any

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: example TERMLSP LINE")
	}
	server := exec.Command(os.Args[1], "--stdio")
	in, err := server.StdinPipe()
	check(err)
	out, err := server.StdoutPipe()
	check(err)
	check(server.Start())

	// Messages take effect in order, so there is no need to wait for each reply.
	request(in, 1, "initialize", object{"capabilities": object{"experimental": object{"termlsp": object{}}}})
	request(in, 2, "terminal/create", object{})

	reader := bufio.NewReader(out)
	typed := false
	for {
		message := receive(reader)
		if message.Error != nil {
			log.Fatal(message.Error.Message)
		}
		if message.Method == "" { // This is a reply, and only the events matter here.
			continue
		}
		fmt.Println(message.Method, string(message.Params))

		var terminal struct{ State string }
		check(json.Unmarshal(message.Params, &terminal))
		if terminal.State == "prompt" && !typed {
			typed = true
			request(in, 3, "terminal/write", object{"text": os.Args[2] + "\r"})
		}
		if message.Method == "terminal/didExecuteCommand" || message.Method == "terminal/didClose" {
			break
		}
	}
	check(in.Close()) // The end of its input makes the server close the terminal and exit.
	check(server.Wait())
}

// incoming is a reply or an event from the server.
type incoming struct {
	Method string
	Params json.RawMessage
	Error  *struct{ Message string }
}

// receive reads one message. As in LSP, a header gives the length of its JSON.
func receive(from *bufio.Reader) (message incoming) {
	var length int
	_, err := fmt.Fscanf(from, "Content-Length: %d\r\n\r\n", &length)
	check(err)
	body := make([]byte, length)
	_, err = io.ReadFull(from, body)
	check(err)
	check(json.Unmarshal(body, &message))
	return message
}

func request(to io.Writer, id int, method string, params object) {
	body, err := json.Marshal(object{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
	check(err)
	_, err = fmt.Fprintf(to, "Content-Length: %d\r\n\r\n%s", len(body), body)
	check(err)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
