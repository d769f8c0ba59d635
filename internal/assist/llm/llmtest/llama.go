package llmtest

import (
	"bytes"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

const llamaStartTimeout = 2 * time.Minute

// Llama serves the model file that TERMLSP_TEST_GGUF names, with the
// llama-server on PATH and a window of 4096 tokens, until the test ends. It
// returns a base URL for the openai provider, which may use any model name.
// It skips the test when the variable is not set.
func Llama(t testing.TB) (baseURL string) {
	t.Helper()
	model := os.Getenv("TERMLSP_TEST_GGUF")
	if model == "" {
		t.Skip("TERMLSP_TEST_GGUF does not name a model file; see CONTRIBUTING.md")
	}
	port := freePort(t)
	server := exec.Command("llama-server", "--model", model, "--ctx-size", "4096", "--parallel", "1",
		"--host", "127.0.0.1", "--port", port)
	// The user's LLAMA_ARG_* variables would change the server.
	server.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	var log bytes.Buffer
	server.Stdout = &log
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatalf("cannot start llama-server: %v", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // It only ever ends by failing or by being killed.
		close(exited)
	}()
	stop := func() {
		_ = server.Process.Kill() // It may have ended already.
		<-exited
	}
	t.Cleanup(stop)

	origin := "http://127.0.0.1:" + port
	if !becomesHealthy(origin, exited) {
		stop()
		t.Fatalf("llama-server did not come up:\n%s", &log)
	}
	return origin + "/v1"
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// becomesHealthy polls until the server has loaded its model.
func becomesHealthy(origin string, exited <-chan struct{}) bool {
	client := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	poll := time.Tick(50 * time.Millisecond)
	deadline := time.After(llamaStartTimeout)
	for {
		select {
		case <-exited:
			return false
		case <-deadline:
			return false
		case <-poll:
		}
		if response, err := client.Get(origin + "/health"); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return true
			}
		}
	}
}
