package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestThePrintedURLServesTheMap(t *testing.T) {
	for _, args := range [][]string{{"--addr", "127.0.0.1:0"}, {"serve", "--addr", "127.0.0.1:0"}} {
		ctx, stop := context.WithCancel(t.Context())
		output, printed := io.Pipe()
		cmd := newCommand()
		cmd.SetArgs(append(args, "--data", t.TempDir()))
		cmd.SetOut(printed)
		ended := make(chan error)
		go func() { ended <- cmd.ExecuteContext(ctx) }()

		line, _ := bufio.NewReader(output).ReadString('\n')
		url := strings.TrimSpace(line[strings.Index(line, "http"):])
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if !strings.Contains(string(page), "See what an operator does.") {
			t.Errorf("%v served %.200s", args, page)
		}
		stop()
		if err := <-ended; err != nil {
			t.Errorf("%v ended with %v", args, err)
		}
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = taken.Close() }()
	for args, want := range map[string]string{
		"--addr " + taken.Addr().String(): "choose another address with --addr",
		"--addr 8080":                     "HOST:PORT",
		"--port 80":                       "unknown flag: --port",
		"server":                          `unknown command "server"`,
	} {
		cmd := newCommand()
		cmd.SetArgs(strings.Fields(args))
		if err := cmd.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
}
